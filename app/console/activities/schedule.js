/**
 * A schedule that waits to be confirmed, the list of schedules, and the marks in a schedule's own chat.
 *
 * @import { ActivityProps } from "../types.js"
 * @import { Job } from "../schedules/facts.js"
 */

import { route } from "../lib/api.js";
import { html, icon } from "../lib/ui.js";
import { moment, words } from "../lib/words.js";
import { ScheduleEditor } from "../schedules/editor.js";
import { inZone, someNames, terms } from "../schedules/facts.js";
import { createSchedule, ScheduleList } from "../schedules/list.js";
import { useState } from "../vendor/hooks.js";
import { Environment, Link, Notice } from "../views/parts.js";

const t = words({
  ask: ["Start this schedule?", "이 예약을 시작할까요?"],
  scheduled: ["Scheduled", "예약했습니다"],
  all: ["See schedules", "예약 보기"],
  run: ["Scheduled run", "예약 실행"],
  queued: ["It runs now, in its own chat.", "예약 전용 대화에서 지금 실행합니다."],
  open: ["Open chat", "대화 열기"],
  stopped: ["This schedule has stopped.", "이 예약이 중지되었습니다."],
});

/** @param {ActivityProps<Job & {id: string, when: string, upcoming: string[], command: string, schedule: string | null}>} props */
export function ScheduleDraft({ content, session }) {
  const [editing, setEditing] = useState(false);
  const { schedule, timezone } = content;
  const confirm = () => session.send(content.command);
  // The edited schedule is made under the draft's ID, so the command then finds it and only marks the card.
  const save = (/** @type {Job} */ job) => createSchedule(job, content.id).then(() => void confirm());
  const title = t(schedule ? "scheduled" : "ask");
  return html`<article class="card schedule-draft" aria-label=${title}>
    <div class="card-head">
      <span class="tile" data-tone=${schedule ? "good" : "accent"}>${icon(schedule ? "check" : "calendar-clock")}</span>
      <div class="grow"><h2>${title}</h2><div class="card-sub">${terms("limits")}</div></div>
    </div>
    <div class="schedule-body"><dl class="schedule-facts">
      <dt>${terms("job")}</dt><dd class="schedule-job">${content.text}</dd>
      <dt>${terms("channels")}</dt><dd>${someNames(content.channel_names, schedule ? 3 : Infinity)} <${Environment} name=${content.environment} /></dd>
      <dt>${terms("when")}</dt><dd>${content.when}</dd>
      <dt>${terms("zone")}</dt><dd>${timezone}</dd>
      ${!schedule && html`<dt>${terms("upcoming")}</dt><dd>${content.upcoming.map((each) => html`<time key=${each} datetime=${each}>${inZone(each, timezone)}</time>`)}</dd>`}
    </dl></div>
    <div class="schedule-actions">
      ${schedule
        ? html`<${Link} class="button" workspace=${session.workspace} href="/?schedules">${t("all")}<//>`
        : html`<button class="button primary" disabled=${session.busy} onClick=${confirm}>${terms("start")}</button>
          <button class="button" disabled=${session.busy} onClick=${() => setEditing(true)}>${terms("edit")}</button>`}
    </div>
    ${editing && html`<${ScheduleEditor} isNew job=${content} environments=${[content.environment]} save=${save} close=${() => setEditing(false)} />`}
  </article>`;
}

/** @param {ActivityProps<{}>} props */
export function SchedulesActivity({ session, last }) {
  return html`<${ScheduleList} workspace=${session.workspace} live=${last} />`;
}

/** @param {ActivityProps<{event: "started" | "stopped", at: string, detail: string}>} props */
export function ScheduleRun({ content: { event, at, detail }, session }) {
  if (event === "started") return html`<p class="channel-mark"><span><b>${t("run")}</b> · ${moment(at)}</span></p>`;
  const action = html`<${Link} class="button small" workspace=${session.workspace} href="/?schedules">${t("all")}<//>`;
  return html`<${Notice} tone="bad" name="octagon-exclamation-point" action=${action}><b>${t("stopped")}</b> ${detail}<//>`;
}

/** @param {ActivityProps<{chat_id: string}>} props */
export function ScheduleQueued({ content, session }) {
  const action = html`<${Link} class="button small" workspace=${session.workspace} href=${route`/?chat=${content.chat_id}`}>${t("open")}<//>`;
  return html`<${Notice} tone="accent" name="play" action=${action}>${t("queued")}<//>`;
}
