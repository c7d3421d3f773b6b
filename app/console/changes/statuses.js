/**
 * How the statuses and actions of a change set's items look and read.
 *
 * @import { Item, ItemStatus } from "../types.js"
 */

import { html, icon } from "../lib/ui.js";
import { words } from "../lib/words.js";

export const named = words({
  pending: ["To apply", "적용 예정"],
  sending: ["Sending", "보내는 중"],
  done: ["Done", "완료"],
  failed: ["Failed", "실패"],
  unknown: ["Unknown", "확인 필요"],
  unchanged: ["Unchanged", "변경 없음"],
  skipped: ["Skipped", "건너뜀"],
  quarantined: ["Quarantined", "보류"],
  create: ["Create", "추가"],
  update: ["Update", "수정"],
  delete: ["Delete", "삭제"],
  call: ["Call", "호출"],
  before: ["Before", "변경 전"],
  after: ["After", "변경 후"],
});

/** @type {Record<ItemStatus | import("../types.js").Action, [tone: string, icon: import("../lib/ui.js").IconName]>} */
export const LOOKS = {
  pending: ["accent", "circle-dashed"],
  sending: ["accent", "arrow-up-right"],
  done: ["good", "check"],
  failed: ["bad", "x"],
  unknown: ["warn", "circle-question-mark"],
  quarantined: ["warn", "triangle-exclamation-point"],
  unchanged: ["", "equal"],
  skipped: ["", "ban"],
  create: ["good", "plus"],
  update: ["accent", "pencil"],
  delete: ["bad", "trash"],
  call: ["accent", "arrow-up-right"],
};

/** @type {ItemStatus[]} */
export const STATUSES = ["pending", "sending", "done", "failed", "unknown", "quarantined", "unchanged", "skipped"];

/** What an item will do while it waits, and what became of it afterwards. @param {Pick<Item, "status" | "action">} item */
export const shownAs = ({ status, action }) => (status === "pending" && action !== "none" ? action : status);

/** @param {Item} item */
export function statusBadge(item) {
  const shown = shownAs(item);
  return html`<span class="badge" data-tone=${LOOKS[shown][0]}>${icon(LOOKS[shown][1])}${named(shown)}</span>`;
}

/** The fields worth showing, with the changed ones first. @param {Item} item */
export function fieldsOf({ changed, before, after, body, differences }) {
  if (differences?.length) return differences.map((each) => ({ ...each, changed: true }));
  const sent = after ?? (body && typeof body === "object" && !Array.isArray(body) ? /** @type {Record<string, unknown>} */ (body) : null);
  const names = new Set([...changed, ...Object.keys(sent ?? before ?? {})]);
  return [...names].map((name) => ({ name, before: text(before?.[name]), after: text(sent?.[name]), changed: !changed.length || changed.includes(name) }));
}

/** @param {unknown} value */
const text = (value) => (value === null || value === undefined ? "" : typeof value === "string" ? value : JSON.stringify(value));

/**
 * Splits two texts around the stretch in which they differ, at word boundaries.
 * @param {string} before @param {string} after
 * @returns {{start: string, removed: string, added: string, end: string}}
 */
export function difference(before, after) {
  const gaps = /(\s+|(?<="):|,(?=["{]))/; // JSON has no spaces between its values.
  const [old, fresh] = [before.split(gaps), after.split(gaps)];
  const most = Math.min(old.length, fresh.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === fresh[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
  const middle = (/** @type {string[]} */ parts) => parts.slice(head, parts.length - tail).join("");
  return { start: old.slice(0, head).join(""), removed: middle(old), added: middle(fresh), end: old.slice(old.length - tail).join("") };
}

/** One side of a field, with what differs marked. `brief` drops a long common start. @param {{before: string, after: string}} field @param {"before" | "after"} side */
export function marked(field, side, brief = false) {
  if (!field.before || !field.after) return field[side];
  const { start, removed, added, end } = difference(field.before, field.after);
  const lead = brief && start.length > 16 && (removed || added) ? `…${[...start].slice(-16).join("").replace(/^\S*\s+(?=\S)/, "")}` : start;
  return [lead, side === "before" ? removed && html`<del>${removed}</del>` : added && html`<ins>${added}</ins>`, end];
}
