/**
 * Why the chatbot failed: the causes by their counts, each with its remedy and its example conversations.
 *
 * @import { ActivityProps } from "../types.js"
 * @import { Transcript } from "./conversation-types.js"
 *
 * @typedef {object} Cause
 * @property {string} kind
 * @property {string} title
 * @property {number} count
 * @property {number} estimate
 * @property {"add" | "edit" | "ask" | "none" | null} remedy
 * @property {string} target
 * @property {string} quote
 * @property {string} question
 * @property {Transcript[]} examples
 *
 * @typedef {Record<"channel" | "name" | "environment" | "since" | "until" | "gap", string> & Record<"total" | "failed" | "examined" | "other", number> & {causes: Cause[]}} Causes
 */

import { html, icon, styles } from "../lib/ui.js";
import { count, words } from "../lib/words.js";
import { Environment, Notice } from "../views/parts.js";
import { Messages, factsOf, share } from "./conversation.js";

styles(import.meta.url);

const t = words({
  title: ["Why the bot of {name} failed", "{name} 봇이 실패한 원인"],
  failed: ["{failed} of {n} {n|conversation|conversations} failed", "상담 대화 {n}건 중 {failed}건 실패"],
  sample: ["A random sample of {n} of the {failed} failed conversations was read, so the counts with “about” are estimates.", "실패한 {failed}건 중 {n}건을 무작위 표본으로 읽었으므로 “약”이 붙은 건수는 추정치입니다."],
  partial: ["Not every conversation was read.", "상담 대화를 모두 읽지는 못했습니다."],
  about: ["about {n}", "약 {n}"],
  add: ["Fix: add “{target}”", "수정안: “{target}” 추가"],
  edit: ["Fix: correct “{target}”", "수정안: “{target}” 수정"],
  ask: ["Needs your answer: {question}", "답변이 필요합니다: {question}"],
  none: ["The records are right by now.", "지금은 올바르게 되어 있습니다."],
  quote: ["Staff said: “{quote}”", "상담원의 답변: “{quote}”"],
  example: ["Conversation {id}", "상담 대화 {id}"],
  why: ["Why did it say that?", "왜 이렇게 답했나요?"],
  other: ["With other or unknown causes: {n}", "그 밖의 원인: {n}건"],
});

/** @param {ActivityProps<Causes>} props */
export function CausesActivity({ content: { channel, name, environment, since, until, gap, total, failed, examined, causes, other }, session }) {
  const isSample = examined < failed;
  /** @param {Transcript} transcript */
  const example = (transcript) => html`<div class="cause-example">
    <div class="row">
      <span class="grow eyebrow">${t("example", { id: transcript.id })} · ${factsOf(transcript)}</span>
      <button class="button small" disabled=${session.busy} onClick=${() => session.send(`/conversation ${transcript.id} ${channel}`)}>${t("why")}</button>
    </div>
    <${Messages} transcript=${transcript} />
  </div>`;
  return html`<article class="card causes" aria-label=${t("title", { name })}>
    <div class="card-head">
      <span class="tile" data-tone="accent">${icon("search")}</span>
      <div class="grow"><h2>${t("title", { name })}</h2><div class="card-sub">${t("failed", { failed, n: total })} · ${since} – ${until} (UTC)<${Environment} name=${environment} /></div></div>
    </div>
    ${isSample && html`<${Notice}>${t("sample", { n: examined, failed })}<//>`}
    ${gap && html`<${Notice} tone="warn" name="triangle-exclamation-point"><b>${t("partial")}</b> ${gap}<//>`}
    ${causes.map(({ kind, title, estimate, remedy, target, quote, question, examples }) => html`<details class="cause">
      <summary>
        <span class="grow">
          ${title}
          <span class="in-use-bar"><span style=${{ width: `${(100 * estimate) / causes[0].estimate}%` }}></span></span>
          ${remedy && html`<small data-tone=${remedy === "ask" ? "warn" : ""}>${t(remedy, { target, question })}</small>`}
        </span>
        <span class="cause-count"><b>${isSample && kind !== "failed_step" ? t("about", { n: estimate }) : count(estimate)}</b><small>${share(estimate, failed)}</small></span>
        <span class="chevron">${icon("chevron-right")}</span>
      </summary>
      ${quote && html`<${Notice} name="quote">${t("quote", { quote })}<//>`}
      ${examples.map(example)}
    </details>`)}
    ${other > 0 && html`<p class="eyebrow">${t("other", { n: other })}</p>`}
  </article>`;
}
