/**
 * A query over records and sheets: its SQL, the first rows, and the whole result to download.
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
import { html, icon, styles } from "../lib/ui.js";
import { words } from "../lib/words.js";
import { Notice } from "../views/parts.js";

styles(import.meta.url);

const t = words({
  title: ["Query result", "조회 결과"],
  failed: ["This query did not run", "실행되지 않은 쿼리"],
  rows: ["{n} {n|row|rows}", "{n}행"],
  first: ["First {shown} of {n} rows", "{n}행 중 처음 {shown}행"],
  columns: ["first {shown} of {n} columns", "{n}열 중 처음 {shown}열"],
  all: ["Download all", "전체 내려받기"],
  some: ["Download the first {n}", "처음 {n}행 내려받기"],
});

/** @param {ActivityProps<Query>} props */
export function SqlActivity({ content: { sql, error, columns = [], rows = [], width = 0, total = 0, file, sources = [], resources = [], warnings = [] } }) {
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
  return html`<article class="card sql" aria-label=${t("title")}>
    <div class="card-head">
      <span class="tile" data-tone="good">${icon("file-spreadsheet")}</span>
      <div class="grow"><h2>${t("title")}</h2><div class="card-sub">${facts.filter(Boolean).join(" · ")}</div></div>
      <a class="button small" download href=${route`/v1/files/${file.id}/content`}>${icon("download")}${file.rows < total ? t("some", { n: file.rows }) : t("all")}</a>
    </div>
    ${code}
    ${warnings.map((each) => html`<${Notice} tone="warn">${each}<//>`)}
    ${rows.length > 0 && html`<div class="table-wrap" tabindex="0"><table>
      <thead><tr>${columns.map((name, at) => html`<th align=${align[at]}>${name}</th>`)}</tr></thead>
      <tbody>${rows.map((row) => html`<tr>${row.map((cell, at) => html`<td align=${align[at]}>${cell}</td>`)}</tr>`)}</tbody>
    </table></div>`}
  </article>`;
}
