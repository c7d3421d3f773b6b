/**
 * One of the chatbot's conversations: its messages, the records that answered, and a form to correct each.
 *
 * @import { ActivityProps } from "../types.js"
 * @import { NamedRecord, Outcome, Transcript } from "./conversation-types.js"
 *
 * @typedef {NamedRecord & {exists: boolean, text: string | null, failed_step: string, error: string, edit: [string, string] | null}} Source
 */

import { html, icon, styles, typed } from "../lib/ui.js";
import { common, language, moment, words } from "../lib/words.js";
import { useState } from "../vendor/hooks.js";
import { Environment, Notice } from "../views/parts.js";

styles(import.meta.url);

const t = words({
  title: ["Conversation {id}", "상담 대화 {id}"],
  customer: ["Customer", "고객"],
  bot: ["Bot", "봇"],
  staff: ["Staff", "상담원"],
  resolved: ["Resolved", "해결"],
  handed_off: ["Handed off", "상담원 연결"],
  abandoned: ["Abandoned", "이탈"],
  open: ["Still open", "진행 중"],
  rated: ["Rated {n}", "평점 {n}"],
  omitted: ["{n} later {n|message is|messages are} not shown.", "이후 메시지 {n}건은 생략했습니다."],
  sources: ["What the bot answered from, as it is now", "봇이 답변에 쓴 항목(현재 내용)"],
  none: ["No record answered.", "답변에 쓰인 항목이 없습니다."],
  unknown: ["The API does not say which record answered.", "어떤 항목이 답했는지 API가 알려 주지 않습니다."],
  gone: ["It no longer exists.", "지금은 없는 항목입니다."],
  failed: ["It failed at the step {step}.", "{step} 단계에서 실패했습니다."],
  edit: ["Edit", "수정"],
  text: ["New text of {name}", "{name}의 새 내용"],
  preview: ["Preview the change", "변경 미리 보기"],
});

/** @param {Outcome | null} outcome */
export const outcomeName = (outcome) => t(outcome ?? "open");

/** @param {number} part @param {number} total */
export const share = (part, total) => (total ? (part / total).toLocaleString(language(), { style: "percent" }) : "–");

/** @param {Transcript} transcript */
export const factsOf = ({ time, outcome, rating }) => [time && moment(time), outcomeName(outcome), rating !== null && t("rated", { n: rating })].filter(Boolean).join(" · ");

/** @param {{transcript: Transcript}} props */
export function Messages({ transcript: { messages, omitted } }) {
  return html`<ol class="said">
    ${messages.map(({ role, text }) => html`<li data-role=${role}><b>${t(role)}</b><span>${text}</span></li>`)}
    ${omitted > 0 && html`<li><b></b><span class="muted">${t("omitted", { n: omitted })}</span></li>`}
  </ol>`;
}

/** @param {ActivityProps<{channel: string, name: string, environment: string, transcript: Transcript, sources: Source[] | null}>} props */
export function ConversationActivity({ content: { name, environment, transcript, sources }, session }) {
  const title = t("title", { id: transcript.id });
  return html`<article class="card conversation-card" aria-label=${title}>
    <div class="card-head">
      <span class="tile" data-tone="accent">${icon("message-square")}</span>
      <div class="grow"><h2>${title}</h2><div class="card-sub">${name} · ${factsOf(transcript)}<${Environment} name=${environment} /></div></div>
    </div>
    <${Messages} transcript=${transcript} />
    <div class="answered">
      ${sources?.length ? html`<h3 class="eyebrow">${t("sources")}</h3>` : html`<p class="muted">${t(sources ? "none" : "unknown")}</p>`}
      ${sources?.map((source) => html`<${Answered} source=${source} session=${session} />`)}
    </div>
  </article>`;
}

/** @param {{source: Source, session: ActivityProps<unknown>["session"]}} props */
function Answered({ source: { label, resource, exists, text, failed_step, error, edit }, session }) {
  const [draft, setDraft] = useState(/** @type {string | null} */ (null));
  const propose = (/** @type {Event} */ event) => {
    event.preventDefault();
    if (edit && draft !== null) session.send(edit.join(`'${draft.replaceAll("'", "''")}'`));
    setDraft(null);
  };
  return html`<form onSubmit=${propose}>
    <div class="row">
      <span class="grow"><b>${label}</b> <small class="muted">${resource}</small></span>
      ${edit && draft === null && html`<button type="button" class="button small" onClick=${() => setDraft(text)}>${icon("pencil")}${t("edit")}</button>`}
    </div>
    ${failed_step && html`<${Notice} tone="warn" name="triangle-exclamation-point">${t("failed", { step: failed_step })} ${error}<//>`}
    ${!exists && html`<p class="muted">${t("gone")}</p>`}
    ${draft === null ? text && html`<p tabindex="0">${text}</p>` : html`
      <textarea class="field" rows="4" aria-label=${t("text", { name: label })} value=${draft} onInput=${typed(setDraft)}></textarea>
      <div class="row">
        <button class="button small primary" disabled=${session.busy || !draft.trim() || draft === text}>${t("preview")}</button>
        <button type="button" class="button small quiet" onClick=${() => setDraft(null)}>${common("cancel")}</button>
      </div>`}
  </form>`;
}
