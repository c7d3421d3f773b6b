/**
 * Tells someone who has a proposal open that it was changed, and which rows were. They approve only after saying that they have looked.
 *
 * @import { ChangeSet, Item } from "../types.js"
 */

import { route } from "../lib/api.js";
import { explain } from "../lib/problems.js";
import { useReading } from "../lib/reading.js";
import { html, styles } from "../lib/ui.js";
import { common, words } from "../lib/words.js";
import { useState } from "../vendor/hooks.js";
import { Notice } from "../views/parts.js";
import { marked } from "./diff.js";
import { named, shownAs } from "./statuses.js";

styles(import.meta.url);

const t = words({
  title: ["This proposal was changed while you had it open.", "보고 계시는 동안 변경안이 수정되었습니다."],
  rows: ["Look at the {n} {n|row that differs|rows that differ} before you approve.", "승인하기 전에 달라진 {n}개 행을 확인하세요."],
  list: ["Rows that differ", "달라진 행"],
  added: ["New row", "새 행"],
  seen: ["I have looked", "확인했습니다"],
  next: ["Next rows", "다음 행"],
});
const PAGE = 50;

/** @param {{changeSet: ChangeSet, since: string, seen: () => void}} props */
export function Revised({ changeSet: { id }, since, seen }) {
  const [offset, setOffset] = useState(0);
  const { data, error, fresh, again } = useReading(route`/v1/changes/${id}/items`, { since, offset, limit: PAGE });
  /** @type {Item[]} */
  const items = data?.items ?? [];
  const actions = html`<div class="row">
    ${Boolean(error) && html`<button class="button small" onClick=${again}>${common("retry")}</button>`}
    ${data?.total > offset + PAGE && html`<button class="button small" disabled=${!fresh} onClick=${() => setOffset(offset + PAGE)}>${t("next")}</button>`}
    <button class="button small" disabled=${!fresh || Boolean(error)} onClick=${seen}>${t("seen")}</button>
  </div>`;
  return html`<div class="revised" aria-live="assertive">
    <${Notice} tone="warn" name="triangle-exclamation-point" action=${actions}>
      <b>${t("title")}</b> ${error ? explain(error) : data ? t("rows", { n: data.total }) : common("loading")}
    <//>
    ${items.length > 0 && html`<ul key=${offset} tabindex="0" aria-label=${t("list")}>${items.map((item) => html`<${Row} item=${item} />`)}</ul>`}
  </div>`;
}

/** @param {{item: Item}} props */
function Row({ item }) {
  const { was, values } = item;
  const [then, now] = [was ? named(shownAs(was)) : t("added"), named(shownAs(item))];
  const fields = Object.keys({ ...was?.values, ...values })
    .map((name) => ({ name, before: was?.values[name] ?? "", after: values[name] ?? "" }))
    .filter((each) => each.before !== each.after);
  return html`<li>
    <b>${item.label || item.index + 1}</b> <span class="muted">${then === now ? now : `${then} → ${now}`}</span>
    ${fields.map((each) => html`<p><span class="muted">${each.name}</span> ${was && [marked(each, "before") || "—", " → "]}${marked(each, "after") || "—"}</p>`)}
  </li>`;
}
