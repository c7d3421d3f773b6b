/** Tells cells that were copied from a spreadsheet from other text. */

/** A cell with a line break or a tab in it is copied in quotes. */
const QUOTED = /(^|\t)"(?:[^"]|"")*"(?=\t|$)/gm;

/** Whether text has two or more rows, all with as many cells. Indented code and prose with a tab do not. @param {string} text */
export function looksLikeCells(text) {
  const lines = text.slice(0, 100_000).replaceAll("\r", "").replace(QUOTED, "$1x").split("\n");
  const rows = (text.length > 100_000 ? lines.slice(0, Math.ceil(lines.length / 2)) : lines).filter(Boolean).map((line) => line.split("\t"));
  const full = rows.filter((row) => row.filter((cell) => cell.trim()).length > 1);
  // A word processor copies a list as a bullet or a number, a tab, and the item.
  const isList = rows.every((row) => row.length === 2 && /^([•·◦▪*o-]|\(?[\p{L}\d]{1,2}[.)])$/u.test(row[0]));
  return full.length > 1 && !isList && rows.every((row) => row.length === rows[0].length);
}
