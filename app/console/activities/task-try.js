/**
 * A task as a conversation. The user plays the customer and the API; the server's simulator plays the bot.
 *
 * @import { Task, Walk } from "./task-types.js"
 * @typedef {{answers: Record<string, string>, replies: Record<string, unknown>, failing: string[]}} Case
 */

import { call } from "../lib/api.js";
import { explain } from "../lib/problems.js";
import { html, icon } from "../lib/ui.js";
import { language, words } from "../lib/words.js";
import { useEffect, useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
import { Notice } from "../views/parts.js";

const t = words({
  talk: ["Trial conversation", "시험 대화"],
  safe: ["No real API is called.", "실제 API는 호출하지 않습니다."],
  answer: ["Answer as the customer", "고객의 답변"],
  send: ["Answer", "답하기"],
  replies: ["What does the API reply?", "API가 무엇을 돌려주나요?"],
  reply: ["Reply", "응답하기"],
  fail: ["Make it fail", "실패시키기"],
  again: ["Start again", "처음부터"],
  ended: ["Finished by the bot", "봇이 완료"],
  handoff: ["Handed to {team}", "{team} 팀으로 연결"],
  failed: ["Stops on an API error", "API 오류로 중단"],
  waiting: ["Waiting", "대기 중"],
});

/** @type {Case} */
const BLANK = { answers: {}, replies: {}, failing: [] };

/** @param {{walk: Walk}} props */
export function Outcome({ walk: { outcome, team } }) {
  const tone = { ended: "good", handoff: "accent", failed: "bad", waiting: "" }[outcome];
  return html`<span class="badge task-outcome" data-tone=${tone}><span class="clip">${t(outcome, { team: team ?? "" })}</span></span>`;
}

/** @param {{walk: Walk}} props */
export const Lines = ({ walk }) => walk.transcript.map(({ speaker, text, ko }) => html`<p class="task-line" data-speaker=${speaker}>${(language() === "ko" && ko) || text}</p>`);

/** @param {{task: Task, walk: Walk | null, walked: (walk: Walk) => void}} props */
export function Conversation({ task, walk, walked }) {
  const [given, setGiven] = useState(BLANK);
  const [error, setError] = useState(/** @type {unknown} */ (null));
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => {
    const asking = new AbortController();
    setError(null);
    call("POST", "/v1/actions/try-task", { body: { task, case: given }, signal: asking.signal }).then(walked, (cause) => asking.signal.aborted || setError(cause));
    return () => asking.abort();
  }, [given]);
  useLayoutEffect(() => {
    box.current?.firstElementChild?.scrollTo({ top: 1e6 });
    if (walk) /** @type {HTMLElement | null | undefined} */ (box.current?.querySelector("input, button"))?.focus({ preventScroll: true });
  }, [walk]);

  const node = walk?.outcome === "waiting" ? task.nodes.find(({ id }) => id === walk.path.at(-1)) : undefined;
  const fields = [...new Set(Object.values(node?.save ?? {}))];
  /** @param {SubmitEvent} event */
  function submit(event) {
    event.preventDefault();
    const form = /** @type {HTMLFormElement} */ (event.currentTarget);
    const texts = [...form.querySelectorAll("input")].map((input) => input.value);
    if (node?.type === "api") setGiven({ ...given, replies: { ...given.replies, [node.id]: nested(fields, texts) } });
    else if (node) setGiven({ ...given, answers: { ...given.answers, [node.id]: texts[0] } });
    form.reset();
  }

  return html`<div class="task-try" ref=${box}>
    <div class="task-talk" role="log" aria-label=${t("talk")} tabindex="0">
      ${walk && html`<${Lines} walk=${walk} />`}
      ${walk && !node && html`<${Outcome} walk=${walk} />`}
      ${Boolean(error) && html`<${Notice} tone="bad">${explain(error)}<//>`}
    </div>
    ${node?.type === "remember" && html`<form key=${node.id} class="row" onSubmit=${submit}>
      <input class="field" required autocomplete="off" aria-label=${t("answer")} placeholder=${t("answer")} />
      <button class="button primary" aria-label=${t("send")}>${icon("arrow-up")}</button>
    </form>`}
    ${node?.type === "api" && html`<form key=${node.id} onSubmit=${submit}>
      <b class="eyebrow">${t("replies")}</b>
      ${fields.map((field) => html`<label><code>${field}</code><input class="field" required autocomplete="off" /></label>`)}
      <div class="row">
        <button class="button small primary">${t("reply")}</button>
        <button type="button" class="button small" onClick=${() => setGiven({ ...given, failing: [...given.failing, node.id] })}>${t("fail")}</button>
      </div>
    </form>`}
    <div class="row"><small class="grow muted">${t("safe")}</small><button class="button small quiet" onClick=${() => setGiven({ ...BLANK })}>${icon("rotate-cw")}${t("again")}</button></div>
  </div>`;
}

/** The reply in which `order.total` has its text. @param {string[]} fields @param {string[]} texts */
function nested(fields, texts) {
  const reply = Object.create(null);
  fields.forEach((field, place) => {
    const parts = field.split("."), last = parts.pop() ?? "";
    parts.reduce((holder, part) => (typeof holder[part] === "object" ? holder[part] : (holder[part] = Object.create(null))), reply)[last] = texts[place];
  });
  return reply;
}
