/**
 * A plan: each step as it stands, its workers, what blocks it, and the files that it wrote.
 *
 * @import { ActivityProps } from "../types.js"
 *
 * @typedef {"pending" | "running" | "done" | "blocked" | "failed"} Status
 * @typedef {object} Step
 * @property {number} number
 * @property {string} scene
 * @property {string} task
 * @property {Status} status
 * @property {string} note
 * @property {string[]} blockers
 * @property {{id: string, name: string}[]} files
 * @property {{name: string, status: Status, note: string}[]} parts
 * @property {number} ended
 */

import { route } from "../lib/api.js";
import { useReading } from "../lib/reading.js";
import { html, icon, spinner, styles } from "../lib/ui.js";
import { words } from "../lib/words.js";

styles(import.meta.url);

const t = words({
  title: ["Plan", "작업 계획"],
  nothing: ["No action was needed.", "필요한 조치가 없습니다."],
  progress: ["{done} of {n} {n|step|steps} done", "{n}단계 중 {done}단계 완료"],
  pending: ["Waiting", "대기"],
  running: ["Running", "진행 중"],
  done: ["Done", "완료"],
  blocked: ["Needs an answer", "답변 필요"],
  failed: ["Failed", "실패"],
  stopped: ["Stopped", "중지됨"],
  resume: ["Resume", "이어서 실행"],
  export: ["Export the workspace", "작업 공간 내보내기"],
});

const TONES = { pending: "", stopped: "", running: "accent", done: "good", blocked: "warn", failed: "bad" };
const PICTURES = /** @type {const} */ ({ pending: "circle-dashed", done: "circle-check", blocked: "circle-question-mark", failed: "circle-x" });

/** @param {ActivityProps<{number: number, status: Status | "stopped", steps: Step[]}>} props */
export function PlanActivity({ content, session }) {
  const { number, status, steps } = content;
  if (!steps.length) return html`<p class="muted">${t("nothing")}</p>`;
  const done = steps.filter((step) => step.status === "done").length;
  const zip = route`/v1/chats/${session.id}/workspace.zip`;
  // Each run that takes a plan up leaves a card of it. Only the newest card speaks for the plan.
  const { messages } = session.state.transcript;
  const newest = messages.findLast((each) => each.activityType === "plan" && each.content.number === number)?.content === content;
  return html`<article class="card plan" aria-label=${t("title")}>
    <div class="card-head">
      <span class="tile" data-tone="accent">${icon("list-checks")}</span>
      <div class="grow"><h2>${t("title")}</h2><div class="card-sub">${t("progress", { done, n: steps.length })}</div></div>
      <span class="badge" data-tone=${TONES[status]}>${t(status)}</span>
      ${newest && status !== "done" && !session.busy && html`<${Resume} key=${messages.length} number=${number} session=${session} />`}
      <a class="icon-button small" download href=${zip} aria-label=${t("export")} title=${t("export")}>${icon("download")}</a>
    </div>
    <ol>${steps.map((step) => html`<${StepLine} key=${step.number} ...${step} />`)}</ol>
  </article>`;
}

/** The log says what a plan allowed when it was shown, so the server is asked about now. @param {{number: number, session: ActivityProps<unknown>["session"]}} props */
function Resume({ number, session }) {
  const { data, error } = useReading(route`/v1/chats/${session.id}/workspace`);
  // If the question fails, the command itself will say whether the plan can go on.
  const allowed = Boolean(error) || data?.resumable.includes(number);
  return allowed && html`<button class="button small" onClick=${() => session.send(`/resume ${number}`)}>${icon("play")}${t("resume")}</button>`;
}

/** @param {Step} step */
function StepLine({ scene, task, status, note, blockers, files, parts, ended }) {
  return html`<li data-tone=${TONES[status]} data-status=${status}>
    <span class="plan-mark" role="img" aria-label=${t(status)} title=${t(status)}>${status === "running" ? spinner() : icon(PICTURES[status])}</span>
    <div class="grow">
      <div class="plan-name"><b>${scene}</b><span class="clip muted" title=${task}>${task}</span>${parts.length > 0 && html`<span class="plan-count muted">${ended}/${parts.length}</span>`}</div>
      ${note && html`<p>${note}</p>`}
      ${parts.length > 0 && html`<div class="plan-parts">${parts.map((part) => html`<span class="badge" data-tone=${TONES[part.status]} title=${part.note || t(part.status)}>${part.name}<span class="unseen">: ${t(part.status)}</span></span>`)}</div>`}
      ${blockers.length > 0 && html`<ul class="plan-blockers">${blockers.map((each) => html`<li>${each}</li>`)}</ul>`}
      ${files.length > 0 && html`<div class="plan-parts">${files.map((file) => html`<a class="button small quiet" download href=${route`/v1/files/${file.id}/content`}>${icon("file-text")}${file.name}</a>`)}</div>`}
    </div>
  </li>`;
}
