/**
 * Marks the words in which two texts differ, and folds the long stretches that they share.
 *
 * @typedef {{before: string, after: string, same: boolean}} Piece
 * @typedef {"before" | "after"} Side
 */

import { html } from "../lib/ui.js";
import { words } from "../lib/words.js";
import jsdiff from "../vendor/diff.js";
import { useState } from "../vendor/hooks.js";

const t = words({ unfold: ["{n} unchanged characters", "바뀌지 않은 {n}자"] });

const WORD = /\d+(?:[-.,:/]\d+)*|[\p{L}\p{M}_]+|\s+|[^]/gu;
const MOST_EDITS = 400;
const KEPT = 400;
/** The table asks again for each row at every step of a scroll. @type {Map<string, Piece[]>} */
const known = new Map();

/** Two texts that have little in common are one piece. @param {string} before @param {string} after @returns {Piece[]} */
function compare(before, after) {
  const changes = jsdiff.diffArrays(before.match(WORD) ?? [], after.match(WORD) ?? [], { maxEditLength: MOST_EDITS });
  if (!changes) return [{ before, after, same: false }];
  /** @type {Piece[]} */
  const pieces = [];
  changes.forEach(({ value, added, removed }, at) => {
    const text = value.join("");
    // A space between two changed words belongs to the change, which then reads as one phrase.
    const same = !added && !removed && (text.trim() !== "" || at === 0 || at === changes.length - 1);
    if (same || pieces.at(-1)?.same !== false) pieces.push({ before: "", after: "", same });
    const piece = pieces[pieces.length - 1];
    if (!added) piece.before += text;
    if (!removed) piece.after += text;
  });
  return pieces;
}

/**
 * One side of a field, with what differs marked. `brief` is for one line of a table, where a fold cannot be opened.
 * @param {{before: string, after: string}} field @param {Side} side
 */
export function marked({ before, after }, side, brief = false) {
  if (!before || !after) return side === "before" ? before : after;
  const key = `${before.length} ${before}${after}`;
  const pieces = known.get(key) ?? compare(before, after);
  known.set(key, pieces);
  if (known.size > KEPT) known.delete([...known.keys()][0]);
  return pieces.map((piece, at) => {
    const text = piece[side];
    if (!piece.same) return text && (side === "before" ? html`<del>${text}</del>` : html`<ins>${text}</ins>`);
    const [isFirst, isLast, around] = [at === 0, at === pieces.length - 1, brief ? 16 : 48];
    if (brief && isLast) return text.slice(0, 200);
    const head = isFirst && !isLast ? "" : [...text.slice(0, 2 * around)].slice(0, around).join("").replace(/(?<=\S)\s+\S*$/, "");
    const tail = isLast ? "" : [...text.slice(-2 * around)].slice(-around).join("").replace(/^\S*\s+(?=\S)/, "");
    const folded = text.slice(head.length, text.length - tail.length);
    if (folded.length <= (brief ? 3 : 60)) return text;
    return [head, brief ? (head ? " … " : "…") : html`<${Fold} text=${folded} />`, tail];
  });
}

/** @param {{text: string}} props */
function Fold({ text }) {
  const [open, setOpen] = useState(false);
  // The button goes, and the focus must not go with it.
  if (open) return html`<span tabindex="-1" ref=${focus}>${text}</span>`;
  return html`<button type="button" class="fold" onClick=${() => setOpen(true)}>… ${t("unfold", { n: text.length })} …</button>`;
}

/** @param {HTMLElement | null} element */
const focus = (element) => void element?.focus({ preventScroll: true });
