/**
 * The applied change sets of a channel's history. Each opens to its rows.
 *
 * @import { Action, Item } from "../types.js"
 * @typedef {object} Entry
 * @property {string} id
 * @property {"applying" | "applied" | "partial" | "undone"} status
 * @property {string} approved_at
 * @property {string} proposer
 * @property {string | null} approver
 * @property {string} summary
 * @property {string | null} title
 * @property {string[]} records
 * @property {string[]} channels
 * @property {Record<Action, number>} actions
 * @property {number} undone
 * @property {boolean} can_undo
 */

import { marked } from "../changes/diff.js";
import { fieldsOf, named, statusBadge } from "../changes/statuses.js";
import { route } from "../lib/api.js";
import { useReading } from "../lib/reading.js";
import { html, icon, styles } from "../lib/ui.js";
import { language, words } from "../lib/words.js";
import { useState } from "../vendor/hooks.js";
import { Failure, Loading, Notice } from "../views/parts.js";

styles(import.meta.url);

const t = words({
  limits: ["Only changes made through Deskhand are here. Changes made in the product itself, or by other tools, are not.", "Deskhand를 통해 반영한 변경만 나옵니다. 제품에서 직접 바꾸거나 다른 도구로 바꾼 내용은 나오지 않습니다."],
  people: ["Proposed by {proposer}, approved by {approver}", "제안 {proposer} · 승인 {approver}"],
  channels: ["{n} channels", "채널 {n}개"],
  first: ["These are the rows of channel {id}.", "{id} 채널의 항목입니다."],
  applying: ["Applying", "적용 중"],
  partial: ["Partly applied", "일부 적용"],
  undone: ["Undone", "되돌림"],
  partlyUndone: ["{n} undone", "{n}건 되돌림"],
  undo: ["Preview an undo", "되돌리기 미리 보기"],
  rows: ["Changed records", "바뀐 항목"],
  record: ["Record", "항목"],
  field: ["Field", "필드"],
  more: ["Show more", "더 보기"],
});
const PAGE = 50;

export const Limits = () => html`<${Notice}>${t("limits")}<//>`;

/** @param {{entries: Entry[], record: string, several?: boolean, busy?: boolean, undo: (id: string) => void}} props */
export function Entries({ entries, ...rest }) {
  return entries.map((entry) => html`<${HistoryEntry} key=${entry.id} entry=${entry} ...${rest} />`);
}

/** @param {{entry: Entry, record: string, several?: boolean, busy?: boolean, undo: (id: string) => void}} props */
function HistoryEntry({ entry, record, several, busy, undo }) {
  const [open, setOpen] = useState(false);
  const { id, status, proposer, approver, channels, undone } = entry;
  const time = new Date(entry.approved_at).toLocaleString(language(), { year: "numeric", month: "short", day: "numeric", weekday: "short", hour: "numeric", minute: "2-digit" });
  const place = channels.length > 1 ? t("channels", { n: channels.length }) : several && channels[0];
  return html`<details class="history-entry" onToggle=${(/** @type {ToggleEvent} */ event) => setOpen(event.newState === "open")}>
    <summary>
      <span class="chevron">${icon("chevron-right")}</span>
      <span class="grow">
        <span class="clip"><b>${entry.summary}</b> <span class="muted">${entry.records.join(", ")}</span></span>
        <span class="card-sub"><time datetime=${entry.approved_at}>${time}</time> · ${[t("people", { proposer, approver: approver ?? "—" }), place].filter(Boolean).join(" · ")}</span>
      </span>
      ${status !== "applied" ? html`<span class="badge" data-tone=${status === "partial" ? "warn" : ""}>${t(status)}</span>` : undone > 0 && html`<span class="badge" data-tone="">${t("partlyUndone", { n: undone })}</span>`}
    </summary>
    ${open && html`<div class="history-rows">
      <${Rows} id=${id} record=${record} after=${null} />
      <div class="row">
        <span class="grow eyebrow clip">${[entry.title, channels.length > 1 && t("first", { id: channels[0] })].filter(Boolean).join(" · ")}</span>
        ${entry.can_undo && html`<button class="button" disabled=${busy} onClick=${() => undo(id)}>${icon("undo-2")}${t("undo")}</button>`}
      </div>
    </div>`}
  </details>`;
}

/** One page of rows, and on request the next. @param {{id: string, record: string, after: string | null}} props */
function Rows({ id, record, after }) {
  const { data, error, again } = useReading(route`/v1/history/${id}/items`, { record, after, limit: PAGE });
  const [more, setMore] = useState(false);
  if (!data) return error ? html`<${Failure} error=${error} retry=${again} />` : html`<${Loading} />`;
  return html`<div class="table-wrap" role="group" tabindex="0" aria-label=${t("rows")}><table>
      <thead><tr><th>${t("record")}</th><th>${t("field")}</th><th>${named("before")}</th><th>${named("after")}</th></tr></thead>
      <tbody>${data.items.map(row)}</tbody>
    </table></div>
    ${data.next && (more ? html`<${Rows} id=${id} record=${record} after=${data.next} />` : html`<button class="button quiet" onClick=${() => setMore(true)}>${t("more")}</button>`)}`;
}

/** @param {Item} item */
function row(item) {
  const changed = fieldsOf(item).filter((each) => each.changed && (each.before || each.after));
  const fields = changed.length ? changed : [{ name: "", before: "", after: "", changed: true }];
  // A write that is done shows what it did. One that is unknown shows that.
  const badge = statusBadge(item.status === "done" ? { ...item, status: "pending" } : item);
  return fields.map((field, at) => html`<tr>
    ${at === 0 && html`<th scope="row" rowspan=${fields.length}>${badge} ${item.label}</th>`}
    <td class="muted">${field.name}</td><td>${marked(field, "before") || "—"}</td><td>${marked(field, "after") || "—"}</td>
  </tr>`);
}
