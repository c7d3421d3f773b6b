/**
 * The dialog in which a schedule is made or edited, without knowing cron.
 *
 * @import { Channel } from "../types.js"
 * @import { Choices } from "./cron.js"
 * @import { Job } from "./facts.js"
 */

import { explain } from "../lib/problems.js";
import { useReading } from "../lib/reading.js";
import { html, icon, styles, typed } from "../lib/ui.js";
import { common, language, words } from "../lib/words.js";
import { useState } from "../vendor/hooks.js";
import { ChannelDialog } from "../views/channels.js";
import { Dialog } from "../views/overlays.js";
import { Environment, Notice, Tabs } from "../views/parts.js";
import { toChoices, toCron } from "./cron.js";
import { inZone, someNames, terms } from "./facts.js";

styles(import.meta.url);

const t = words({
  create: ["New schedule", "새 예약"],
  change: ["Edit schedule", "예약 수정"],
  save: ["Save", "저장"],
  example: ["A message, or a command such as /diagnose", "메시지 또는 /diagnose 같은 명령어"],
  clear: ["Clear", "선택 해제"],
  repeat: ["Repeat", "반복"],
  hourly: ["Hourly", "매시간"],
  daily: ["Daily", "매일"],
  weekly: ["Weekly", "매주"],
  monthly: ["Monthly", "매월"],
  custom: ["Cron", "cron 식"],
  fields: ["Minute, hour, day, month and weekday", "분, 시, 일, 월, 요일"],
  weekdays: ["Days of the week", "요일"],
  date: ["Day of the month", "날짜"],
  day: ["{n}", "{n}일"],
  last: ["Last day", "마지막 날"],
  shortMonths: ["A month without that day is skipped.", "그 날짜가 없는 달에는 실행하지 않습니다."],
  time: ["Time", "시각"],
  minute: ["Minutes past the hour", "매시 몇 분"],
  incomplete: ["Choose when it runs.", "실행할 때를 선택하세요."],
});
const REPEATS = /** @type {const} */ (["hourly", "daily", "weekly", "monthly", "custom"]);
const range = (/** @type {number} */ length) => Array.from({ length }, (_, at) => at);
// The first of January 2023 was a Sunday, which is cron's weekday 0.
const weekday = (/** @type {number} */ day) => new Date(2023, 0, 1 + day).toLocaleDateString(language(), { weekday: "short" });

/** @param {{job: Job, isNew: boolean, environments: string[], save: (job: Job) => Promise<unknown>, close: () => void}} props */
export function ScheduleEditor({ job: first, isNew, environments, save, close }) {
  const [job, setJob] = useState(first);
  const [choices, setChoices] = useState(toChoices(first.cron));
  const [picking, setPicking] = useState(false);
  const [saving, setSaving] = useState(false);
  const [refusal, setRefusal] = useState(/** @type {unknown} */ (null));
  const set = (/** @type {Partial<Job>} */ change) => (setJob((now) => ({ ...now, ...change })), setRefusal(null));
  const cron = toCron(choices);
  const zones = [...new Set([first.timezone, "UTC", ...Intl.supportedValuesOf("timeZone")])].sort();

  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    setSaving(true);
    save({ ...job, cron }).then(close, (error) => (setRefusal(error), setSaving(false)));
  };
  const target = async (/** @type {Channel[]} */ chosen, /** @type {string} */ environment) =>
    set({ environment, channels: chosen.map((each) => each.id), channel_names: chosen.map((each) => each.name) });

  return html`<${Dialog} kind="schedule-editor" unsaved title=${t(isNew ? "create" : "change")} close=${close}>
      <form id="schedule-form" class="dialog-body" onSubmit=${submit}>
        <label><span class="eyebrow">${terms("job")}</span>
          <textarea class="field" rows="2" required autofocus placeholder=${t("example")} value=${job.text} onInput=${typed((text) => set({ text }))} />
        </label>
        <div role="group" aria-label=${terms("channels")}><span class="eyebrow">${terms("channels")}</span>
          <div class="row">
            <button type="button" class="button schedule-channels" aria-haspopup="dialog" onClick=${() => setPicking(true)}>${icon("hash")}<span class="clip">${someNames(job.channel_names)}</span></button>
            ${job.channels.length > 0 && html`<button type="button" class="button quiet" onClick=${() => target([], job.environment)}>${t("clear")}</button>`}
            <${Environment} name=${job.environment} />
          </div>
        </div>
        <div><span class="eyebrow">${t("repeat")}</span>
          <${Tabs} label=${t("repeat")} options=${REPEATS.map((each) => [each, t(each)])} value=${choices.repeat}
            choose=${(/** @type {Choices["repeat"]} */ repeat) => setChoices({ ...choices, repeat, custom: cron })} />
        </div>
        <div class="schedule-times">
          <${TimeFields} choices=${choices} choose=${(/** @type {Partial<Choices>} */ change) => setChoices((now) => ({ ...now, ...change }))} />
          <label><span class="eyebrow">${terms("zone")}</span>
            <select class="field" value=${job.timezone} onChange=${typed((timezone) => set({ timezone }))}>${zones.map((zone) => html`<option key=${zone}>${zone}</option>`)}</select>
          </label>
        </div>
        <div role="status">${cron ? html`<${Preview} cron=${cron} timezone=${job.timezone} />` : html`<${Notice} tone="warn">${t("incomplete")}<//>`}</div>
        ${choices.repeat === "monthly" && Number(choices.date) > 28 && html`<${Notice} tone="warn">${t("shortMonths")}<//>`}
        <p class="eyebrow">${terms("limits")}</p>
      </form>
      <div class="dialog-foot">
        ${Boolean(refusal) && html`<div class="schedule-refusal" role="alert"><${Notice} tone="bad" name="circle-exclamation-point">${explain(refusal)}<//></div>`}
        <button class="button" onClick=${close}>${common("cancel")}</button>
        <button class="button primary" form="schedule-form" disabled=${saving || !cron}>${isNew ? terms("start") : t("save")}</button>
      </div>
    <//>
    ${picking && html`<${ChannelDialog} current=${job.channels.map((id, at) => ({ id, name: job.channel_names[at] }))} environment=${job.environment}
      environments=${environments} target=${target} close=${() => setPicking(false)} />`}`;
}

/** @param {{choices: Choices, choose: (change: Partial<Choices>) => void}} props */
function TimeFields({ choices: { repeat, time, weekdays, date, custom }, choose }) {
  const field = (/** @type {string} */ label, /** @type {unknown} */ input) => html`<label key=${label}><span class="eyebrow">${label}</span>${input}</label>`;
  if (repeat === "custom") return field(t("fields"), html`<input class="field" maxlength="200" spellcheck=${false} value=${custom} onInput=${typed((text) => choose({ custom: text }))} />`);
  if (repeat === "hourly") {
    const minutes = range(60).map((each) => html`<option key=${each}>${String(each).padStart(2, "0")}</option>`);
    return field(t("minute"), html`<select class="field" value=${time.slice(3)} onChange=${typed((minute) => choose({ time: `${time.slice(0, 2) || "09"}:${minute}` }))}>${minutes}</select>`);
  }
  const toggle = (/** @type {number} */ day) => choose({ weekdays: weekdays.includes(day) ? weekdays.filter((each) => each !== day) : [...weekdays, day] });
  return html`${repeat === "weekly" && html`<div class="schedule-days" role="group" aria-label=${t("weekdays")}>
      ${[1, 2, 3, 4, 5, 6, 0].map((day) => html`<button key=${day} type="button" data-repeats class="button ${weekdays.includes(day) ? "primary" : ""}" aria-pressed=${weekdays.includes(day)} onClick=${() => toggle(day)}>${weekday(day)}</button>`)}
    </div>`}
    ${repeat === "monthly" && field(t("date"), html`<select class="field" value=${date} onChange=${typed((chosen) => choose({ date: chosen }))}>
      ${range(31).map((each) => html`<option key=${each} value=${each + 1}>${t("day", { n: each + 1 })}</option>`)}<option value="L">${t("last")}</option>
    </select>`)}
    ${field(t("time"), html`<input class="field" type="time" required value=${time} onInput=${typed((chosen) => choose({ time: chosen }))} />`)}`;
}

/** The server says what the choices mean, so what is shown is what will run. @param {{cron: string, timezone: string}} props */
function Preview({ cron, timezone }) {
  const { data, error } = useReading("/v1/schedule-times", { cron, timezone }, 150);
  if (error) return html`<${Notice} tone="bad" name="circle-exclamation-point">${explain(error)}<//>`;
  return html`<${Notice} tone="accent" name="calendar-clock">
    ${data ? html`<b>${data.when}</b><br />${terms("upcoming")}: ${data.upcoming.map((/** @type {string} */ each) => inZone(each, data.timezone)).join(" · ")}` : common("loading")}
  <//>`;
}
