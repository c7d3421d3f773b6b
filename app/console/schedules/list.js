/**
 * The user's schedules, each with its next run, its last result and what can be done with it.
 *
 * @import { Workspace } from "../state/workspace.js"
 * @import { Job, Schedule } from "./facts.js"
 */

import { call, route } from "../lib/api.js";
import { useReading } from "../lib/reading.js";
import { html, icon, spinner, styles } from "../lib/ui.js";
import { common, words, zone } from "../lib/words.js";
import { useEffect, useRef, useState } from "../vendor/hooks.js";
import { Markdown } from "../views/markdown.js";
import { Dialog } from "../views/overlays.js";
import { Environment, Failure, IconButton, Link, Loading, Notice } from "../views/parts.js";
import { ScheduleEditor } from "./editor.js";
import { inZone, someNames, terms } from "./facts.js";

styles(import.meta.url);

const t = words({
  create: ["New schedule", "새 예약"],
  none: ["Nothing is scheduled", "예약이 없습니다"],
  about: ["A schedule repeats a message or a command, such as a diagnosis every Monday.", "매주 월요일의 진단처럼 메시지나 명령어를 정해진 시간마다 실행할 수 있습니다."],
  active: ["Active", "사용 중"],
  paused: ["Paused", "일시 정지"],
  stopped: ["Stopped", "중지됨"],
  running: ["Running", "실행 중"],
  next: ["Next run", "다음 실행"],
  last: ["Last result", "마지막 결과"],
  never: ["None yet", "아직 없음"],
  succeeded: ["Succeeded", "성공"],
  failed: ["Failed", "실패"],
  cancelled: ["Stopped", "중지됨"],
  waiting: ["A proposal waits for approval.", "승인을 기다리는 제안이 있습니다."],
  review: ["Review", "검토"],
  run: ["Run now", "지금 실행"],
  pause: ["Pause", "일시 정지"],
  resume: ["Resume", "재개"],
  chat: ["Open chat", "대화 열기"],
  delete: ["Delete", "삭제"],
  deleteTitle: ["Delete this schedule?", "이 예약을 삭제할까요?"],
  deleteBody: ["It will not run again. Its chat stays.", "더 이상 실행되지 않습니다. 대화는 그대로 남습니다."],
});
const TONES = { active: "good", paused: "", stopped: "bad", succeeded: "good", failed: "bad", cancelled: "" };
const POLL_MS = { running: 1500, idle: 10_000 };

/** @param {Job} job */
const fieldsOf = ({ text, channels, cron, timezone }) => ({ text, channels, cron, timezone });

/** Sending the same `requestId` again starts no second schedule. @param {Job} job @param {string} requestId */
export const createSchedule = (job, requestId) => call("POST", "/v1/schedules", { body: { ...fieldsOf(job), environment: job.environment, request_id: requestId } });

/** @param {{workspace: Workspace, live: boolean}} props While `live`, it keeps itself up to date. */
export function ScheduleList({ workspace, live }) {
  const { data, error, again } = useReading("/v1/schedules");
  const [request, setRequest] = useState(/** @type {string | null} */ (null));
  // The last list outlasts a failed reading, or an open editor would close with it.
  const known = useRef(/** @type {Schedule[]} */ ([]));
  if (data) known.current = data.items;
  const schedules = known.current;
  useEffect(() => {
    if (!live) return;
    const timer = setTimeout(again, schedules.some((each) => each.run) ? POLL_MS.running : POLL_MS.idle);
    return () => clearTimeout(timer);
  }, [data, error, live]);

  const changed = () => (again(), void workspace.refresh());
  const environments = workspace.state.me?.environments ?? [];
  const blank = { text: "", environment: environments[0], channels: [], channel_names: [], cron: "0 9 * * 1", timezone: zone() };
  const create = html`<button class="button primary" onClick=${() => setRequest(`form_${crypto.getRandomValues(new Uint32Array(2)).join("")}`)}>${icon("plus")}${t("create")}</button>`;
  return html`<div class="schedules">
    ${error ? html`<${Failure} error=${error} retry=${again} />` : !data ? html`<${Loading} lines=${5} />`
      : schedules.length ? html`<div class="row">${create}</div>`
      : html`<div class="empty"><span class="tile" data-tone="accent">${icon("calendar-clock")}</span><b>${t("none")}</b><p>${t("about")}</p>${create}</div>`}
    ${schedules.map((each) => html`<${ScheduleCard} key=${each.id} schedule=${each} workspace=${workspace} changed=${changed} />`)}
    ${request && html`<${ScheduleEditor} key=${request} isNew job=${blank} environments=${environments} save=${(/** @type {Job} */ job) => createSchedule(job, request).then(changed)} close=${() => setRequest(null)} />`}
  </div>`;
}

/** @param {{schedule: Schedule, workspace: Workspace, changed: () => void}} props */
function ScheduleCard({ schedule, workspace, changed }) {
  const { id, text, status, timezone, last, next, run, reason, chat_id: chat } = schedule;
  const [open, setOpen] = useState(/** @type {"edit" | "delete" | null} */ (null));
  const path = route`/v1/schedules/${id}`;
  const act = (/** @type {Promise<unknown>} */ request) => request.catch(workspace.report).then(changed);
  const close = () => setOpen(null);
  const active = status === "active";
  return html`<article class="card schedule" aria-label=${text}>
    <div class="card-head">
      <span class="tile wide-only" data-tone=${active ? "accent" : TONES[status]}>${icon("calendar-clock")}</span>
      <div class="grow"><h2 class="schedule-job">${text}</h2><div class="card-sub"><span>${schedule.when}</span><span>(${timezone})</span></div></div>
      ${run ? html`<span class="badge" data-tone="accent">${spinner()}${t("running")}</span>` : html`<span class="badge" data-tone=${TONES[status]}>${t(status)}</span>`}
    </div>
    <div class="schedule-body">
      ${reason && html`<${Notice} tone="bad" name="octagon-exclamation-point">${reason.detail}<//>`}
      <dl class="schedule-facts">
        <dt>${terms("channels")}</dt><dd>${someNames(schedule.channel_names)} <${Environment} name=${schedule.environment} /></dd>
        ${next && html`<dt>${t("next")}</dt><dd><time datetime=${next}>${inZone(next, timezone)}</time></dd>`}
        <dt>${t("last")}</dt>
        <dd>${last ? html`<time datetime=${last.at}>${inZone(last.at, timezone)}</time><span class="badge" data-tone=${TONES[last.status]}>${t(last.status)}</span>
          ${last.status === "failed" ? !reason && html`<p>${last.detail}</p>` : html`<${Markdown} text=${last.detail} />`}` : t("never")}</dd>
      </dl>
      ${schedule.change && html`<${Notice} tone="warn" name="clock" action=${html`<${Link} class="button small" workspace=${workspace} href=${route`/?change=${schedule.change}`}>${t("review")}<//>`}>${t("waiting")}<//>`}
    </div>
    <div class="schedule-actions">
      <button class="button small" disabled=${Boolean(run)} onClick=${() => act(call("POST", `${path}/run`))}>${icon("play")}${t("run")}</button>
      <button class="button small" onClick=${() => act(call("PATCH", path, { body: { paused: active } }))}>${icon(active ? "pause" : "rotate-cw")}${t(active ? "pause" : "resume")}</button>
      ${chat && html`<${Link} class="button small" workspace=${workspace} href=${route`/?chat=${chat}`}>${icon("message-square")}${t("chat")}<//>`}
      <span class="row schedule-more">
        <${IconButton} small name="pencil" label=${terms("edit")} onClick=${() => setOpen("edit")} />
        <${IconButton} small name="trash" label=${t("delete")} onClick=${() => setOpen("delete")} />
      </span>
    </div>
    ${open === "edit" && html`<${ScheduleEditor} job=${schedule} environments=${[schedule.environment]} save=${(/** @type {Job} */ job) => call("PATCH", path, { body: fieldsOf(job) }).then(changed)} close=${close} />`}
    ${open === "delete" && html`<${Dialog} kind="narrow" title=${t("deleteTitle")} close=${close}>
      <p class="dialog-body muted">${t("deleteBody")}</p>
      <div class="dialog-foot">
        <button class="button" autofocus onClick=${close}>${common("cancel")}</button>
        <button class="button primary danger" onClick=${() => (close(), act(call("DELETE", path)))}>${t("delete")}</button>
      </div>
    <//>`}
  </article>`;
}

/** @param {{workspace: Workspace, menu: import("../lib/ui.js").Children}} props */
export function SchedulesPage({ workspace, menu }) {
  useEffect(() => void (document.title = `${terms("schedules")} · Deskhand`), []);
  return html`<main class="page">
    <header class="page-head">${menu}<h1>${terms("schedules")}</h1></header>
    <div class="page-body"><div class="column schedules-page"><${ScheduleList} workspace=${workspace} live /></div></div>
  </main>`;
}
