/**
 * The part of a diagnosis that counts conversations: how they ended, the trend, and the records involved.
 *
 * @import { ActivityProps } from "../types.js"
 * @import { NamedRecord, Outcome, Rates } from "./conversation-types.js"
 */

import { html, icon, styles } from "../lib/ui.js";
import { count, language, words } from "../lib/words.js";
import { Chart } from "../views/chart.js";
import { Notice } from "../views/parts.js";
import { outcomeName, share } from "./conversation.js";

styles(import.meta.url);

const t = words({
  title: ["{n} {n|conversation|conversations} in the last {days} days", "최근 {days}일의 상담 대화 {n}건"],
  partial: ["Not every conversation was read.", "상담 대화를 모두 읽지는 못했습니다."],
  rating: ["Average rating", "평균 평점"],
  series: ["{name} (%)", "{name} (%)"],
  figures: ["Figures for each day (UTC)", "일별 수치(UTC)"],
  day: ["Day", "날짜"],
  total: ["Conversations", "상담 대화"],
  before: ["Last answer before a hand-off", "상담원 연결 직전의 답변"],
  of: ["{part} of {n}", "{n}건 중 {part}건"],
  unanswered: ["No answer", "답변 없음"],
  unused: ["Never used in these days", "이 기간에 쓰이지 않은 항목"],
  more: ["and {n} more", "외 {n}건"],
  why: ["Find out why the bot failed", "실패 원인 찾기"],
});

/** @param {{rates: Rates, channel: string, session: ActivityProps<unknown>["session"]}} props */
export function RatesSection({ rates, channel, session }) {
  const { total, days, outcomes, rating, before_handoff, unanswered, unused, unused_total } = rates;
  const percent = (/** @type {Outcome} */ outcome) => days.map((day) => (day.total ? Math.round((100 * day[outcome]) / day.total) : null));
  const series = outcomes.map((outcome) => ({ name: t("series", { name: outcomeName(outcome) }), values: percent(outcome) }));
  const named = (/** @type {NamedRecord} */ { label, resource }) => html`<span class="grow clip" title=${label}>${label} <small class="muted">${resource}</small></span>`;
  const canAsk = rates.handed_off + rates.abandoned > 0 && session.state.chat.channel === channel;
  return html`<section class="rates">
    <h3 class="eyebrow">${t("title", { n: total, days: days.length })}</h3>
    ${rates.gap && html`<${Notice} tone="warn" name="triangle-exclamation-point"><b>${t("partial")}</b> ${rates.gap}<//>`}
    ${total > 0 && html`
      <ul class="in-use">
        ${outcomes.map((outcome) => html`<li><span class="rate-name">${outcomeName(outcome)}</span><span><b>${share(rates[outcome], total)}</b> <span class="muted">${count(rates[outcome])}</span></span></li>`)}
        ${rating !== null && html`<li><span class="rate-name">${t("rating")}</span><b>${rating.toLocaleString(language(), { maximumFractionDigits: 1 })}</b></li>`}
      </ul>
      <${Chart} kind="line" labels=${days.map(({ day }) => day)} series=${series} />
      <details>
        <summary class="eyebrow"><span class="chevron">${icon("chevron-right")}</span>${t("figures")}</summary>
        <div class="table-wrap" tabindex="0"><table>
          <thead><tr><th>${t("day")}</th><th align="right">${t("total")}</th>${outcomes.map((outcome) => html`<th align="right">${outcomeName(outcome)}</th>`)}</tr></thead>
          <tbody>${days.map((day) => html`<tr><td>${day.day}</td><td align="right">${count(day.total)}</td>${outcomes.map((outcome) => html`<td align="right">${share(day[outcome], day.total)}</td>`)}</tr>`)}</tbody>
        </table></div>
      </details>`}
    ${before_handoff.length + unanswered > 0 && html`<h3 class="eyebrow">${t("before")}</h3>
      <ul class="rates-list">
        ${before_handoff.map((each) => html`<li>${named(each)}<span class="muted">${t("of", { part: each.handed_off, n: each.total })}</span></li>`)}
        ${unanswered > 0 && html`<li><span class="grow muted">${t("unanswered")}</span><span class="muted">${count(unanswered)}</span></li>`}
      </ul>`}
    ${unused.length > 0 && html`<h3 class="eyebrow">${t("unused")}</h3>
      <ul class="rates-unused">
        ${unused.map(({ label, resource }) => html`<li class="badge" data-tone="" title=${`${label} (${resource})`}><span class="clip">${label}</span></li>`)}
        ${unused_total > unused.length && html`<li class="eyebrow">${t("more", { n: unused_total - unused.length })}</li>`}
      </ul>`}
    ${canAsk && html`<button class="button small" disabled=${session.busy} onClick=${() => session.send("/causes")}>${icon("search")}${t("why")}</button>`}
  </section>`;
}
