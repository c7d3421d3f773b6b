/**
 * Many channels' diagnoses, the worst first.
 *
 * @import { ActivityProps, StoredFile } from "../types.js"
 * @typedef {{id: string, name: string, counts: Record<"critical" | "warning" | "info", number>, complete: boolean, worst: string, error?: string}} Standing
 */

import { route } from "../lib/api.js";
import { html, icon, spinner, styles } from "../lib/ui.js";
import { count, words } from "../lib/words.js";
import { useState } from "../vendor/hooks.js";
import { Environment } from "../views/parts.js";

styles(import.meta.url);

const t = words({
  title: ["Diagnosis of {n} {n|channel|channels}", "채널 {n}개 진단 결과"],
  progress: ["Diagnosed {done} of {n} channels", "채널 {n}개 중 {done}개 진단"],
  order: ["The worst first", "심각한 순"],
  channel: ["Channel", "채널"],
  critical: ["Critical", "심각"],
  warning: ["Warnings", "경고"],
  info: ["Notes", "참고"],
  worst: ["Top finding", "주요 문제"],
  criticalCount: ["{n} with critical findings", "심각 {n}개"],
  partialCount: ["{n} not fully checked", "진단 불완전 {n}개"],
  healthyCount: ["{n} healthy", "정상 {n}개"],
  partial: ["Not fully checked", "진단 불완전"],
  healthy: ["No problems found", "발견된 문제가 없습니다"],
  open: ["Diagnose {name}", "{name} 진단하기"],
  all: ["Show all {n}", "{n}개 모두 보기"],
  workbook: ["Workbook", "엑셀 파일"],
});

const SEVERITIES = /** @type {const} */ ([["critical", "bad"], ["warning", "warn"], ["info", ""]]);
const FIRST = 10;

/** @param {ActivityProps<{done: number, total: number}>} props */
export function FleetProgress({ content: { done, total }, session, last }) {
  return html`<p class="row eyebrow" role="status">${last && session.busy && spinner()}${t("progress", { done, n: total })}</p>`;
}

/** @param {ActivityProps<{environment: string, channels: Standing[], file: StoredFile}>} props */
export function FleetActivity({ content: { environment, channels, file }, session }) {
  const [whole, setWhole] = useState(false);
  const title = t("title", { n: channels.length });
  const totals = /** @type {const} */ ([
    ["criticalCount", "bad", channels.filter((each) => each.counts.critical > 0).length],
    ["partialCount", "warn", channels.filter((each) => !each.complete).length],
    ["healthyCount", "good", channels.filter((each) => each.complete && !each.worst).length],
  ]);
  return html`<article class="card fleet" aria-label=${title}>
    <div class="card-head">
      <span class="tile" data-tone="accent">${icon("layers")}</span>
      <div class="grow"><h2>${title}</h2><div class="card-sub">${t("order")}<${Environment} name=${environment} /></div></div>
      ${totals.map(([key, tone, n]) => n > 0 && html`<span class="badge" data-tone=${tone}>${t(key, { n })}</span>`)}
    </div>
    <div class="table-wrap"><table>
      <thead><tr><th>${t("channel")}</th>${SEVERITIES.map(([severity]) => html`<th align="center">${t(severity)}</th>`)}<th class="wide-only">${t("worst")}</th></tr></thead>
      <tbody>${(whole ? channels : channels.slice(0, FIRST)).map(({ id, name, counts, complete, worst, error }) => html`<tr key=${id}>
        <th scope="row">
          <button disabled=${session.busy} title=${t("open", { name })} onClick=${() => session.send(`/diagnose ${id}`)}>${name} <span class="muted">${id}</span></button>
          ${!complete && html`<span class="badge" data-tone="warn">${t("partial")}</span>`}
        </th>
        ${SEVERITIES.map(([severity, tone]) => html`<td align="center">${counts[severity] ? html`<span class="badge" data-tone=${tone}>${count(counts[severity])}</span>` : html`<span class="muted">${error ? "?" : "–"}</span>`}</td>`)}
        <td class="wide-only">${error || worst || (complete && html`<span class="muted">${t("healthy")}</span>`)}</td>
      </tr>`)}</tbody>
    </table></div>
    <div class="change-foot">
      ${!whole && channels.length > FIRST && html`<button class="button quiet" aria-expanded="false" onClick=${() => setWhole(true)}>${icon("chevron-down")}${t("all", { n: channels.length })}</button>`}
      <span class="grow"></span>
      <${Workbook} file=${file} />
    </div>
  </article>`;
}

/** @param {{file: StoredFile}} props */
export const Workbook = ({ file }) => html`<a class="button" download href=${route`/v1/files/${file.id}/content`}>${icon("download")}${t("workbook")}</a>`;
