/**
 * Sorts the rows of a query's result, and says which chart they make.
 *
 * @typedef {string | number | null} Cell
 * @typedef {{column: number, descending: boolean}} Order
 */

const DATE = /^\d{4}-(W?\d\d(-\d\d([T ]\d\d:\d\d.*)?)?|Q[1-4])$/;
const TIME_NAME = /^(year|month|week|day|hour|연도|년|월|주|일|시)$/i;
const ID_NAME = /(^|_)(row)?id$|^_row$/i;
const MOST_BARS = 50;
const MOST_SERIES = 6;

/** Numbers come before texts, and empty cells last in either direction. @param {Cell[][]} rows @param {Order} order @param {string} locale */
export function sorted(rows, { column, descending }, locale) {
  const { compare } = new Intl.Collator(locale, { numeric: true });
  return rows.toSorted(({ [column]: one }, { [column]: other }) => {
    if (one === null || other === null) return Number(one === null) - Number(other === null);
    const order = typeof one !== typeof other ? (typeof one === "number" ? -1 : 1) : typeof one === "number" ? one - Number(other) : compare(one, String(other));
    return descending ? -order : order;
  });
}

/**
 * A result makes a chart if one column labels each row, and the others are numbers: a line over dates, and otherwise bars.
 * @param {string[]} columns @param {Cell[][]} rows @returns {import("../views/chart.js").ChartData | null}
 */
export function chartOf(columns, rows) {
  const isNumeric = (/** @type {number} */ at) => rows.some((row) => row[at] !== null) && rows.every((row) => typeof row[at] !== "string");
  const every = columns.map((_, at) => at);
  const [label = 0, ...otherTexts] = every.filter((at) => !isNumeric(at));
  const numbers = every.filter((at) => at !== label && !ID_NAME.test(columns[at]));
  if (rows.length < 2 || otherTexts.length || !numbers.length || numbers.length > MOST_SERIES) return null;
  if (new Set(rows.map((row) => row[label])).size < rows.length) return null;
  const isTime = rows.every(({ [label]: cell }) => (typeof cell === "string" ? DATE.test(cell) : cell !== null && TIME_NAME.test(columns[label])));
  if (!isTime && rows.length > MOST_BARS) return null;
  const ordered = isTime ? sorted(rows, { column: label, descending: false }, "en") : rows;
  return {
    kind: isTime ? "line" : "bar",
    labels: ordered.map((row) => String(row[label] ?? "") || "—"),
    series: numbers.map((at) => ({ name: columns[at], values: ordered.map((row) => /** @type {number | null} */ (row[at])) })),
  };
}
