/**
 * A query over records and sheets: its SQL, the first rows to sort, their chart, and the whole result to download.
 *
 * @import { ActivityProps } from "../types.js"
 *
 * @typedef {object} Query
 * @property {string} sql
 * @property {string} [error]
 * @property {string[]} [columns]
 * @property {(string | number | null)[][]} [rows]
 * @property {number} [width]
 * @property {number} [total]
 * @property {{id: string, name: string, rows: number}} [file]
 * @property {{file_id: string, name: string, sheet: string}[]} [sources]
 * @property {string[]} [resources]
 * @property {string[]} [warnings]
 */

import { route } from "../lib/api.js";
import { chartOf, sorted } from "../lib/results.js";
import { html, icon, styles } from "../lib/ui.js";
import { language, words } from "../lib/words.js";
import { useState } from "../vendor/hooks.js";
import { Chart } from "../views/chart.js";
import { Notice } from "../views/parts.js";

styles(import.meta.url);

const t = words({
  title: ["Query result", "조회 결과"],
  failed: ["This query did not run", "실행되지 않은 쿼리"],
  rows: ["{n} {n|row|rows}", "{n}행"],
  first: ["First {shown} of {n} rows", "{n}행 중 처음 {shown}행"],
  columns: ["first {shown} of {n} columns", "{n}열 중 처음 {shown}열"],
  partly: ["Only these first {n} rows are sorted. The workbook has more.", "처음 {n}행만 정렬했습니다. 나머지 행은 내려받은 파일에 있습니다."],
  partChart: ["The chart shows only the first {shown} of {n} rows.", "그래프는 {n}행 중 처음 {shown}행만 보여 줍니다."],
  all: ["Download all", "전체 내려받기"],
  some: ["Download the first {n}", "처음 {n}행 내려받기"],
});

/** @param {ActivityProps<Query>} props */
export function SqlActivity({ content: { sql, error, columns = [], rows = [], width = 0, total = 0, file, sources = [], resources = [], warnings = [] } }) {
  const [order, setOrder] = useState(/** @type {import("../lib/results.js").Order | null} */ (null));
  const code = html`<pre tabindex="0" aria-label="SQL"><code>${sql}</code></pre>`;
  if (!file) {
    return html`<details class="card sql">
      <summary class="card-head muted">${icon("circle-exclamation-point")}<span class="grow">${t("failed")}</span><span class="chevron">${icon("chevron-right")}</span></summary>
      ${code}<${Notice} tone="warn">${error}<//>
    </details>`;
  }
  const facts = [
    rows.length < total ? t("first", { shown: rows.length, n: total }) : t("rows", { n: total }),
    columns.length < width && t("columns", { shown: columns.length, n: width }),
    ...resources,
    ...new Set(sources.map((each) => each.name)),
  ];
  const align = columns.map((_, at) => (rows.some((row) => typeof row[at] === "number") ? "right" : "left"));
  const shown = order ? sorted(rows, order, language()) : rows;
  const chart = columns.length < width ? null : chartOf(columns, shown);

  /** Each press goes on to the next of: ascending, descending, the query's own order. @param {string} name @param {number} column */
  function heading(name, column) {
    const own = order?.column === column ? order : null;
    return html`<th align=${align[column]} aria-sort=${own && (own.descending ? "descending" : "ascending")}>
      <button onClick=${() => setOrder(own?.descending ? null : { column, descending: Boolean(own) })}>${name || "—"}${icon(own ? (own.descending ? "arrow-down" : "arrow-up") : "chevrons-up-down")}</button>
    </th>`;
  }

  return html`<article class="card sql" aria-label=${t("title")}>
    <div class="card-head">
      <span class="tile" data-tone="good">${icon("file-spreadsheet")}</span>
      <div class="grow"><h2>${t("title")}</h2><div class="card-sub">${facts.filter(Boolean).join(" · ")}</div></div>
      <a class="button small" download href=${route`/v1/files/${file.id}/content`}>${icon("download")}${file.rows < total ? t("some", { n: file.rows }) : t("all")}</a>
    </div>
    ${code}
    ${warnings.map((each) => html`<${Notice} tone="warn">${each}<//>`)}
    ${chart && html`<div class="sql-chart" tabindex="0"><${Chart} ...${chart} /></div>`}
    ${chart && rows.length < total && html`<p class="eyebrow">${t("partChart", { shown: rows.length, n: total })}</p>`}
    ${rows.length > 0 && html`<div class="table-wrap" tabindex="0"><table>
      <thead><tr>${columns.map(heading)}</tr></thead>
      <tbody>${shown.map((row) => html`<tr>${row.map((cell, at) => html`<td align=${align[at]}>${cell}</td>`)}</tr>`)}</tbody>
    </table></div>`}
    ${order && rows.length < total && html`<p class="eyebrow">${t("partly", { n: rows.length })}</p>`}
  </article>`;
}
