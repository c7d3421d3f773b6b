/**
 * A proposal's writes in a few groups that each get the same change. A group can be opened or left out.
 *
 * @import { ChangeSet } from "../types.js"
 * @typedef {{fields: string[], before: string | null, after: string | null, whole: boolean}} Edit
 * @typedef {object} Group
 * @property {string} id
 * @property {import("../types.js").Action | null} action
 * @property {string} text
 * @property {number} count
 * @property {number} left_out
 * @property {Record<string, number>} resources
 * @property {Edit[]} edits
 * @property {number} more_edits
 */

import { route } from "../lib/api.js";
import { explain } from "../lib/problems.js";
import { useReading } from "../lib/reading.js";
import { html, icon, styles } from "../lib/ui.js";
import { common, count, language, words } from "../lib/words.js";
import { useState } from "../vendor/hooks.js";
import { Notice } from "../views/parts.js";
import { LOOKS, named } from "./statuses.js";

styles(import.meta.url);

const t = words({
  title: ["Summary of the changes", "변경 요약"],
  records: ["{n} {n|record|records}", "{n}건"],
  partly: ["{n} left out", "{n}건 제외"],
  other: ["Other changes", "그 밖의 변경"],
  varies: ["differs by record", "레코드마다 다름"],
  empty: ["empty", "빈 값"],
  adds: ["adds", "추가"],
  removes: ["removes", "삭제"],
  moreFields: ["and {n} more", "외 {n}개"],
  more: ["Show {n} more {n|group|groups}", "묶음 {n}개 더 보기"],
  skip: ["Leave out", "제외하기"],
  include: ["Include", "포함하기"],
});
const FIRST = 4;

/** @param {{changeSet: ChangeSet, opened: string, open: (group: Group | null) => void, act: import("./card.js").Act, held: boolean}} props */
export function Summary({ changeSet: { id, digest, can }, opened, open, act, held }) {
  const { data, error, again } = useReading(route`/v1/changes/${id}/summary`, {}, 0, [digest, language()]);
  const [all, setAll] = useState(false);
  if (error) return html`<${Notice} tone="bad" name="circle-exclamation-point" action=${html`<button class="button small" onClick=${again}>${common("retry")}</button>`}>${explain(error)}<//>`;
  /** @type {Group[]} */
  const groups = data?.groups ?? [];
  // One group of new or deleted records says no more than the counts do.
  if (groups.length < 2 && groups[0]?.action !== "update") return null;
  const shown = all || groups.length <= FIRST + 1 ? groups : groups.slice(0, FIRST);
  const locked = held || data.digest !== digest;

  return html`<ul class="change-groups" aria-label=${t("title")}>
    ${shown.map((group) => {
      const [tone, name] = group.count && group.action ? LOOKS[group.action] : /** @type {const} */ (["", group.count ? "ellipsis" : "ban"]);
      const verb = group.count ? "skip" : "include";
      const revise = () => locked || act("revise", { digest, [`${verb}_groups`]: [group.id] });
      return html`<li key=${group.id} data-left-out=${!group.count || null}>
        <button class="change-group" aria-pressed=${opened === group.id} onClick=${() => open(opened === group.id ? null : group)}>
          <span class="tile" data-tone=${tone}>${icon(name)}</span>
          <span class="grow"><span class="change-edits">${what(group)}</span><small>${where(group)}</small></span>
          <b>${t("records", { n: group.count || group.left_out })}</b>
        </button>
        ${can.revise && html`<button class="button small quiet" aria-label="${t(verb)}: ${group.text}" aria-disabled=${locked} onClick=${revise}>${t(verb)}</button>`}
      </li>`;
    })}
    ${shown !== groups && html`<li><button class="change-more" onClick=${() => setAll(true)}>${t("more", { n: groups.length - FIRST })}</button></li>`}
  </ul>`;
}

/** @param {Group} group */
function what({ action, edits, more_edits }) {
  if (!edits.length) return action ? named(action) : t("other");
  return [...edits.map(edit), more_edits > 0 && html`<span class="muted">${t("moreFields", { n: more_edits })}</span>`];
}

/** @param {Edit} edit */
function edit({ fields, before, after, whole }) {
  const side = (/** @type {string} */ tag, /** @type {string | null} */ text) => (text ? html`<${tag}>${text}<//>` : html`<i>${text === null ? "…" : t("empty")}</i>`);
  const change = before === null && after === null ? html`<i>${t("varies")}</i>`
    : !whole && !before ? html`<i>${t("adds")}</i> ${side("ins", after)}`
    : !whole && !after ? html`<i>${t("removes")}</i> ${side("del", before)}`
    : [side("del", before), " → ", side("ins", after)];
  return html`<span>${fields.length === 1 && `${fields[0]}: `}${change}</span>`;
}

/** @param {Group} group */
function where({ resources, edits, count: kept, left_out }) {
  const entries = Object.entries(resources);
  const kinds = entries.map(([name, n]) => (entries.length > 1 ? `${name} ${count(n)}` : name));
  const fields = edits.flatMap((each) => (each.fields.length > 1 ? each.fields : []));
  return [kinds.join(", "), fields.join(", "), left_out > 0 && (kept ? t("partly", { n: left_out }) : named("skipped"))].filter(Boolean).join(" · ");
}
