/**
 * A change set's items, before and after. Only the rows in view are drawn, and only their pages are fetched.
 *
 * @import { ChangeSet, Item } from "../types.js"
 * @import { Side } from "./diff.js"
 * @typedef {{status: string, q: string, group: string, channel: string}} Query
 */

import { call, route } from "../lib/api.js";
import { explain } from "../lib/problems.js";
import { html, icon, styles } from "../lib/ui.js";
import { common, words } from "../lib/words.js";
import { useEffect, useId, useLayoutEffect, useMemo, useRef, useState } from "../vendor/hooks.js";
import { Notice } from "../views/parts.js";
import { marked } from "./diff.js";
import { fieldsOf, named, statusBadge } from "./statuses.js";

styles(import.meta.url);

const t = words({
  items: ["Changes. Use the arrow keys to move, and Enter to open a row.", "변경 목록. 방향키로 이동하고 Enter로 행을 엽니다."],
  row: ["Row", "행"],
  status: ["Status", "상태"],
  channel: ["Channel", "채널"],
  found: ["{n} {n|row matches|rows match}", "{n}개 행이 일치합니다"],
  none: ["No row matches.", "일치하는 행이 없습니다."],
  record: ["Record", "항목"],
  more: ["+{n}", "+{n}"],
  correct: ["Correct", "고치기"],
  decide: ["Decide", "결정하기"],
  links: ["Holds a link", "링크 포함"],
});

const PAGE = 100;
const PAGES_KEPT = 20;
const OVERSCAN = 5;

/** `known` is the number of rows, where the set's counts tell it. @param {{changeSet: ChangeSet, query: Query, known: number | null, open: (item: Item) => void}} props */
export function ItemTable({ changeSet, query, known, open }) {
  const id = useId();
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  const [{ top, height, row, head }, setView] = useState({ top: 0, height: 0, row: 52, head: 0 });
  const [moved, setActive] = useState(0);
  const [found, setFound] = useState(/** @type {number | null} */ (null));
  const total = known ?? found ?? 1;
  const active = Math.min(moved, total - 1);
  const first = Math.max(0, Math.min(total, Math.floor(top / row)) - OVERSCAN);
  const end = Math.min(total, Math.ceil((top + height) / row) + OVERSCAN);
  const { itemAt, error, again } = usePages(changeSet, query, first, Math.max(end, known === null ? 1 : 0), setFound);
  const sides = sidesOf(changeSet);
  const several = Boolean(changeSet.parts?.length);

  // The heights are the style sheet's, and differ on a phone.
  function measure() {
    if (!box.current) return;
    const pixels = (/** @type {string} */ name) => parseFloat(getComputedStyle(/** @type {Element} */ (box.current)).getPropertyValue(name));
    setView({ top: box.current.scrollTop, height: box.current.clientHeight, row: pixels("--row") || row, head: pixels("--head") || 0 });
  }
  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);

  /** @param {KeyboardEvent} event */
  function key(event) {
    const screen = Math.max(1, Math.floor((height - head) / row));
    const item = itemAt(active);
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: screen, PageUp: -screen, End: total, Home: -total }[event.key];
    if (step && box.current) {
      const next = Math.max(0, Math.min(total - 1, active + step));
      box.current.scrollTop = Math.min(next * row, Math.max(box.current.scrollTop, (next + 1) * row + head - height));
      setActive(next);
      measure();
    } else if ((event.key === "Enter" || event.key === " ") && item) open(item);
    else return;
    event.preventDefault();
  }

  const rows = Array.from({ length: Math.max(0, end - first) }, (_, offset) => {
    const at = first + offset;
    const item = itemAt(at);
    return html`<div key=${at} id="${id}-${at}" class="item" role="row" aria-rowindex=${at + 2} aria-selected=${at === active} style=${{ top: `${at * row}px` }} onClick=${() => item && (setActive(at), open(item))}>
      ${item ? cells(item, changeSet, sides, several) : html`<div role="gridcell" class="item-loading"><span class="skeleton"></span><span class="unseen">${common("loading")}</span></div>`}
    </div>`;
  });

  return html`<div class="items-frame">
    ${Boolean(error) && html`<${Notice} tone="bad" name="circle-exclamation-point" action=${html`<button class="button small" onClick=${again}>${common("retry")}</button>`}>${explain(error)}<//>`}
    ${known === null && html`<p class=${query.q || query.status || found === 0 ? "items-found" : "unseen"} aria-live="polite">${found === null ? common("loading") : found ? t("found", { n: found }) : t("none")}</p>`}
    <div class="items" data-channels=${several || null} data-sides=${sides.length} ref=${box} role="grid" tabindex="0" aria-label=${t("items")} aria-rowcount=${total + 1}
      aria-activedescendant=${total && active >= first && active < end ? `${id}-${active}` : null} onScroll=${measure} onKeyDown=${key}>
      <div class="item items-head" role="row" aria-rowindex="1">
        ${[t("row"), t("status"), ...(several ? [t("channel")] : []), t("record"), ...sides.map((each) => named(each))].map((name) => html`<div role="columnheader">${name}</div>`)}
      </div>
      <div class="items-body" role="rowgroup" style=${{ height: `${total * row}px` }}>${rows}</div>
    </div>
  </div>`;
}

/** A set that only creates has no "before", and one that only deletes no "after". @param {ChangeSet} changeSet @returns {Side[]} */
function sidesOf({ actions }) {
  if (!actions.update && !actions.delete) return ["after"];
  return actions.update || actions.create || actions.call ? ["before", "after"] : ["before"];
}

/** @param {Item} item @param {ChangeSet} changeSet @param {Side[]} sides @param {boolean} several */
function cells(item, { can }, sides, several) {
  const reasons = item.reason ? [item.reason] : item.problems.map(({ cell, reason }) => (cell ? `${cell}: ${reason}` : reason));
  const offer = item.status === "quarantined" && can.revise ? t("correct") : item.status === "unknown" && can.decide ? t("decide") : null;
  // The label already shows a new record's key.
  const every = fieldsOf(item).filter((each) => each.changed && (each.before || each.after));
  const keyed = (/** @type {(typeof every)[number]} */ each) => Number(!(each.before && each.after) && item.label.includes(each.after || each.before));
  const telling = every.filter((each) => every.length === 1 || (each.before && each.after) || (each.after || each.before) !== item.label);
  const fields = item.status === "unchanged" ? [] : telling.toSorted((one, other) => keyed(one) - keyed(other));
  const side = (/** @type {Side} */ name) =>
    html`<div role="gridcell" class="item-${name}">
      ${fields.some((each) => each[name]) || (fields.length > 0 && item.action === "update")
        ? fields.slice(0, 2).map((each, line) => html`<div class="item-field">
            <span class="clip"><span class="item-name">${each.name}</span> ${marked(each, name, true) || "—"}</span>
            ${line === 1 && fields.length > 2 && html`<span class="muted">${t("more", { n: fields.length - 2 })}</span>`}
          </div>`)
        : html`<span class="muted item-none">—</span>`}
    </div>`;
  return html`
    <div role="gridcell" class="item-row muted">${item.source[0]?.row ?? item.index + 1}</div>
    <div role="gridcell" class="item-status">${statusBadge(item)}</div>
    ${several && html`<div role="gridcell" class="item-channel"><span class="clip">${item.channel_name}</span><small class="clip">${item.channel}</small></div>`}
    <div role="gridcell" class="item-label">
      <span>${item.label || "—"}</span>${item.links.length > 0 && html`<i role="img" aria-label=${t("links")} title=${t("links")}>${icon("link")}</i>`}
    </div>
    ${reasons.length && ["quarantined", "failed", "unknown", "skipped"].includes(item.status)
      ? html`<div role="gridcell" class="item-reason" aria-colspan=${sides.length}><span>${reasons.join(" · ")}</span>${offer && html`<span class="button small">${offer}</span>`}</div>`
      : sides.map(side)}`;
}

/**
 * Fetches the pages that cover rows `first` to `end`, one at a time. While a set is applied its old rows
 * stay up until new ones come. After a revision they do not: what is approved must be what is shown.
 * @param {ChangeSet} changeSet @param {Query} query @param {number} first @param {number} end @param {(total: number) => void} counted
 */
function usePages({ id, digest, status, counts }, query, first, end, counted) {
  const pages = useMemo(() => /** @type {Map<number, {version: string, items: Item[]}>} */ (new Map()), [id, digest]);
  const [{ error }, setOutcome] = useState({ error: /** @type {unknown} */ (null) });
  const fetching = useRef(false);
  const version = JSON.stringify([status, counts]);

  useEffect(() => {
    const wanted = [first, end - 1].map((at) => Math.floor(at / PAGE)).find((page) => pages.get(page)?.version !== version);
    if (wanted === undefined || end <= first || fetching.current || error) return;
    fetching.current = true;
    call("GET", route`/v1/changes/${id}/items`, { query: { ...query, offset: wanted * PAGE, limit: PAGE } })
      .then(({ items, total }) => {
        counted(total);
        pages.delete(wanted);
        pages.set(wanted, { version, items });
        if (pages.size > PAGES_KEPT) pages.delete([...pages.keys()][0]);
        return null;
      }, (failure) => failure)
      .then((failure) => ((fetching.current = false), setOutcome({ error: failure })));
  });

  const again = () => setOutcome({ error: null });
  useEffect(() => void (error && again()), [version]);
  return { itemAt: (/** @type {number} */ at) => pages.get(Math.floor(at / PAGE))?.items[at % PAGE], error, again };
}
