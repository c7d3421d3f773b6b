/**
 * How the statuses and actions of a change set's items look and read.
 *
 * @import { ChangeSet, Item, ItemStatus } from "../types.js"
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

const t = words({
  create: ["{n} to create", "추가 {n}건"],
  update: ["{n} to update", "수정 {n}건"],
  delete: ["{n} to delete", "삭제 {n}건"],
  call: ["{n} other {n|call|calls}", "기타 호출 {n}건"],
  progress: ["{done} of {n} done", "{n}건 중 {done}건 완료"],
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

/** What a proposal would do, as a tone and a text for each action. @param {ChangeSet["actions"]} actions */
export const planned = (actions) =>
  /** @type {const} */ (["create", "update", "delete", "call"]).filter((each) => actions[each] > 0).map((each) => [LOOKS[each][0], t(each, { n: actions[each] })]);

/** @param {{counts: ChangeSet["counts"], of?: string}} props */
export function Progress({ counts, of }) {
  const total = counts.pending + counts.sending + counts.done + counts.failed + counts.unknown;
  const label = t("progress", { done: counts.done, n: total });
  const settled = /** @type {const} */ (["done", "failed", "unknown"]);
  return html`<div class="change-progress">
    <div role="progressbar" aria-label=${of ? `${of}: ${label}` : label} aria-valuemax=${total} aria-valuenow=${counts.done}>
      ${settled.map((each) => html`<span data-tone=${LOOKS[each][0]} style=${{ width: `${(100 * counts[each]) / (total || 1)}%` }}></span>`)}
    </div>
    <span class="eyebrow">${label}</span>
  </div>`;
}
