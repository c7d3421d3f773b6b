/**
 * The preview of a file as the server reads it: its sheets, its lines of text, or a picture of each page.
 *
 * @import { Sheet, StoredFile } from "../types.js"
 */

import { call, route } from "../lib/api.js";
import { useReading } from "../lib/reading.js";
import { html, icon, typed } from "../lib/ui.js";
import { common, words } from "../lib/words.js";
import { useState } from "../vendor/hooks.js";
import { Dialog } from "./overlays.js";
import { Failure, Loading, Notice, Tabs } from "./parts.js";

const t = words({
  sheets: ["Sheets", "시트"],
  hidden: ["{name} (hidden)", "{name} (숨김)"],
  row: ["Row", "행"],
  range: ["{from}–{to} of {n} {n|row|rows}", "{n}행 중 {from}–{to}"],
  lines: ["{from}–{to} of {n} {n|line|lines}", "{n}줄 중 {from}–{to}"],
  page: ["Page {from} of {n}", "{n}쪽 중 {from}쪽"],
  header: ["header in row {n}", "머리글은 {n}행"],
  none: ["This sheet has no rows.", "이 시트에는 행이 없습니다."],
  previous: ["Previous", "이전"],
  next: ["Next", "다음"],
  encoding: ["Encoding", "인코딩"],
  copied: ["This reading of the file goes with your next message.", "이 인코딩으로 읽은 파일이 다음 메시지에 첨부됩니다."],
  utf_8: ["Unicode (UTF-8)", "유니코드 (UTF-8)"],
  cp949: ["Korean (CP949)", "한국어 (CP949)"],
  cp932: ["Japanese (Shift JIS)", "일본어 (Shift JIS)"],
  gb18030: ["Simplified Chinese (GB18030)", "중국어 간체 (GB18030)"],
  big5hkscs: ["Traditional Chinese (Big5)", "중국어 번체 (Big5)"],
  cp1252: ["Western (Windows-1252)", "서유럽어 (Windows-1252)"],
  cp1250: ["Central European (Windows-1250)", "중부 유럽어 (Windows-1250)"],
  cp1251: ["Cyrillic (Windows-1251)", "키릴 문자 (Windows-1251)"],
  cp1253: ["Greek (Windows-1253)", "그리스어 (Windows-1253)"],
  cp1254: ["Turkish (Windows-1254)", "튀르키예어 (Windows-1254)"],
  cp1258: ["Vietnamese (Windows-1258)", "베트남어 (Windows-1258)"],
  cp874: ["Thai (Windows-874)", "태국어 (Windows-874)"],
});
const ENCODINGS = /** @type {const} */ (["utf_8", "cp949", "cp932", "gb18030", "big5hkscs", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1258", "cp874"]);
const PAGE = 50;

/** Says that a file was read again in another encoding. The composer takes the copy, in place of the file if it has that. */
export const copies = new EventTarget();

/** @param {{file: StoredFile, close: () => void}} props */
export function FilePreview({ file, close }) {
  const [copy, setCopy] = useState("");
  const { data, error, again } = useReading(route`/v1/files/${copy || file.id}`);
  const Body = data?.sheets ? Sheets : ["image", "pdf"].includes(data?.kind) ? Pictures : Lines;
  return html`<${Dialog} kind="broad" title=${file.name} close=${close}>
    ${data ? html`<${Body} key=${data.id} file=${data}>
        ${data.encoding && (copy || !data.encoding.startsWith("utf")) && html`<${Encoding} file=${data} isCopy=${Boolean(copy)} copied=${setCopy} />`}
      <//>`
      : html`<div class="dialog-body">${error ? html`<${Failure} error=${error} retry=${again} />` : html`<${Loading} lines=${6} />`}</div>`}
  <//>`;
}

/** @param {{file: {id: string, encoding: string}, isCopy: boolean, copied: (id: string) => void}} props */
function Encoding({ file, isCopy, copied }) {
  const [{ busy, error }, setState] = useState({ busy: false, error: /** @type {unknown} */ (null) });
  /** @param {string} encoding */
  async function choose(encoding) {
    setState({ busy: true, error: null });
    try {
      const copy = await call("POST", route`/v1/files/${file.id}/copies`, { body: { encoding, draft: true } });
      copies.dispatchEvent(new CustomEvent("copy", { detail: { id: file.id, copy } }));
      copied(copy.id);
    } catch (error) {
      setState({ busy: false, error });
    }
  }
  return html`<label class="row encoding">
      <span class="eyebrow">${t("encoding")}</span>
      <select class="field" value=${file.encoding} disabled=${busy} onChange=${typed(choose)}>
        ${!ENCODINGS.some((name) => name === file.encoding) && html`<option>${file.encoding}</option>`}
        ${ENCODINGS.map((name) => html`<option value=${name}>${t(name)}</option>`)}
      </select>
    </label>
    ${error ? html`<${Failure} error=${error} />` : isCopy && html`<p class="eyebrow" role="status">${t("copied")}</p>`}`;
}

/** @typedef {{file: StoredFile, children: unknown}} BodyProps */

/** @param {BodyProps} props */
function Sheets({ file, children }) {
  const [{ name, offset }, setPlace] = useState({ name: "", offset: 0 });
  const { data, error, again } = useReading(route`/v1/files/${file.id}/rows`, { sheet: name, offset, limit: PAGE });
  /** @type {{sheet?: Sheet, items: {number: number, cells: string[]}[]}} */
  const { sheet, items } = data ?? { items: [] };
  const tabs = (file.sheets ?? []).map((each) => [each.name, each.hidden ? t("hidden", { name: each.name }) : each.name]);
  return html`<div class="dialog-body sheet">
      ${children}
      ${file.kind !== "sheet" && html`<${DocumentNotes} file=${file} />`}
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
    <${Foot} file=${file} offset=${offset} step=${PAGE} total=${sheet?.rows ?? 0} turn=${(/** @type {number} */ to) => setPlace({ name, offset: to })}>
      ${sheet && items.length > 0 && t("range", { from: offset + 1, to: Math.min(offset + PAGE, sheet.rows), n: sheet.rows })}
      ${sheet?.header_row && ` · ${t("header", { n: sheet.header_row })}`}
    <//>`;
}

/** @param {{file: StoredFile}} props */
function DocumentNotes({ file }) {
  const { data } = useReading(route`/v1/files/${file.id}/lines`, { limit: 1 });
  return data?.notes.map((/** @type {string} */ note) => html`<${Notice}>${note}<//>`);
}

/** @param {BodyProps} props */
function Lines({ file, children }) {
  const [offset, setOffset] = useState(0);
  const { data, error, again } = useReading(route`/v1/files/${file.id}/lines`, { offset, limit: PAGE });
  return html`<div class="dialog-body sheet">
      ${children}
      ${data?.notes.map((/** @type {string} */ note) => html`<${Notice}>${note}<//>`)}
      ${error ? html`<${Failure} error=${error} retry=${again} />`
        : data ? html`<pre key=${offset} class="file-lines" tabindex="0">${data.items.join("\n")}</pre>`
        : html`<${Loading} lines=${6} />`}
    </div>
    <${Foot} file=${file} offset=${offset} step=${PAGE} total=${data?.total ?? 0} turn=${setOffset}>
      ${data && t("lines", { from: offset + 1, to: Math.min(offset + PAGE, data.total), n: data.total })}
    <//>`;
}

/** @param {BodyProps} props */
function Pictures({ file }) {
  const [offset, setOffset] = useState(0);
  const pages = useReading(route`/v1/files/${file.id}/lines`, { limit: 1 }).data?.pages ?? 1;
  return html`<div class="dialog-body"><img class="file-picture" alt=${file.name} src=${route`/v1/files/${file.id}/picture?page=${String(offset + 1)}`} /></div>
    <${Foot} file=${file} offset=${offset} step=${1} total=${pages} turn=${setOffset}>${pages > 1 && t("page", { from: offset + 1, n: pages })}<//>`;
}

/** @param {BodyProps & {offset: number, step: number, total: number, turn: (offset: number) => void}} props */
function Foot({ file, offset, step, total, turn, children }) {
  return html`<div class="dialog-foot row">
    <span class="grow eyebrow">${children}</span>
    ${total > step && html`
      <button class="button" data-repeats disabled=${offset === 0} onClick=${() => turn(offset - step)}>${t("previous")}</button>
      <button class="button" data-repeats disabled=${offset + step >= total} onClick=${() => turn(offset + step)}>${t("next")}</button>`}
    <a class="button" download href=${route`/v1/files/${file.id}/content`}>${icon("download")}${common("download")}</a>
  </div>`;
}
