/**
 * A file in a chat, and the preview of a sheet as the server reads it.
 *
 * @import { StoredFile } from "../types.js"
 */

import { route } from "../lib/api.js";
import { explain } from "../lib/problems.js";
import { useReading } from "../lib/reading.js";
import { html, icon, spinner, styles } from "../lib/ui.js";
import { bytes, common, words } from "../lib/words.js";
import { useState } from "../vendor/hooks.js";
import { Dialog } from "./overlays.js";
import { Failure, IconButton, Loading, Notice, Tabs } from "./parts.js";

styles(import.meta.url);

const t = words({
  remove: ["Remove {name}", "{name} 빼기"],
  uploading: ["Uploading {n}%", "올리는 중 {n}%"],
  reading: ["Reading…", "읽는 중…"],
  rows: ["{n} {n|row|rows}", "{n}행"],
  preview: ["Preview", "미리 보기"],
  sheets: ["Sheets", "시트"],
  hidden: ["{name} (hidden)", "{name} (숨김)"],
  row: ["Row", "행"],
  range: ["{from}–{to} of {n} {n|row|rows}", "{n}행 중 {from}–{to}"],
  header: ["header in row {n}", "머리글은 {n}행"],
  none: ["This sheet has no rows.", "이 시트에는 행이 없습니다."],
  previous: ["Previous", "이전"],
  next: ["Next", "다음"],
});
const PAGE = 50;

/** Without `file` it is still uploading, or has failed. @param {{name: string, file?: StoredFile, progress?: number, error?: unknown, remove?: () => void}} props */
export function FileChip({ name, file, progress = 0, error, remove }) {
  const [open, setOpen] = useState(false);
  const sheet = file?.kind === "sheet";
  const rows = file?.sheets?.reduce((sum, each) => sum + (each.hidden ? 0 : each.rows), 0);
  const status = file
    ? `${rows === undefined ? bytes(file.size) : t("rows", { n: rows })} · ${sheet ? t("preview") : common("download")}`
    : progress < 1 ? t("uploading", { n: Math.round(progress * 100) }) : t("reading");
  const face = html`<span class="tile" data-tone=${error ? "bad" : sheet ? "good" : "accent"}>
      ${error ? icon("circle-exclamation-point") : file ? icon(sheet ? "file-spreadsheet" : "file-text") : spinner()}
    </span>
    <span class="grow"><b class="clip">${name}</b><small role=${error ? "alert" : null}>${error ? explain(error) : status}</small></span>`;
  return html`<div class="chip">
    ${!file ? html`<div class="chip-face">${face}</div>`
      : sheet ? html`<button class="chip-face" aria-haspopup="dialog" onClick=${() => setOpen(true)}>${face}</button>`
      : html`<a class="chip-face" download href=${route`/v1/files/${file.id}/content`}>${face}</a>`}
    ${remove && html`<${IconButton} small name="x" label=${t("remove", { name })} onClick=${remove} />`}
    ${!file && !error && html`<span class="chip-progress" style=${{ width: `${progress * 100}%` }}></span>`}
    ${open && html`<${SheetPreview} file=${file} close=${() => setOpen(false)} />`}
  </div>`;
}

/** @param {{file: StoredFile, close: () => void}} props */
function SheetPreview({ file, close }) {
  const [{ name, offset }, setPlace] = useState({ name: "", offset: 0 });
  /** @type {import("../types.js").Sheet[]} */
  const sheets = useReading(route`/v1/files/${file.id}`).data?.sheets ?? [];
  const { data, error, again } = useReading(route`/v1/files/${file.id}/rows`, { sheet: name, offset, limit: PAGE });
  /** @type {{sheet?: import("../types.js").Sheet, items: {number: number, cells: string[]}[]}} */
  const { sheet, items } = data ?? { items: [] };
  const tabs = sheets.map((each) => [each.name, each.hidden ? t("hidden", { name: each.name }) : each.name]);
  const turn = (/** @type {number} */ by) => () => setPlace({ name, offset: offset + by });
  return html`<${Dialog} kind="broad" title=${file.name} close=${close}>
    <div class="dialog-body sheet">
      ${tabs.length > 1 && html`<${Tabs} label=${t("sheets")} options=${tabs} value=${sheet?.name} choose=${(/** @type {string} */ chosen) => setPlace({ name: chosen, offset: 0 })} />`}
      ${sheet?.notes.map((note) => html`<${Notice}>${note}<//>`)}
      ${error ? html`<${Failure} error=${error} retry=${again} />`
        : !sheet ? html`<${Loading} lines=${6} />`
        : !items.length ? html`<p class="empty">${t("none")}</p>`
        : html`<div key=${items[0].number} class="table-wrap" tabindex="0"><table>
            <thead><tr><th>${t("row")}</th>${sheet.columns.map((column) => html`<th>${column}</th>`)}</tr></thead>
            <tbody>${items.map((row) => html`<tr><th scope="row">${row.number}</th>${row.cells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
          </table></div>`}
    </div>
    <div class="dialog-foot row">
      <span class="grow eyebrow">
        ${sheet && items.length > 0 && t("range", { from: offset + 1, to: Math.min(offset + PAGE, sheet.rows), n: sheet.rows })}
        ${sheet?.header_row && ` · ${t("header", { n: sheet.header_row })}`}
      </span>
      ${sheet && sheet.rows > PAGE && html`
        <button class="button" data-repeats disabled=${offset === 0} onClick=${turn(-PAGE)}>${t("previous")}</button>
        <button class="button" data-repeats disabled=${offset + PAGE >= sheet.rows} onClick=${turn(PAGE)}>${t("next")}</button>`}
      <a class="button" download href=${route`/v1/files/${file.id}/content`}>${icon("download")}${common("download")}</a>
    </div>
  <//>`;
}
