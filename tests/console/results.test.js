import assert from "node:assert/strict";
import { test } from "node:test";
import { chartOf, sorted } from "../../app/console/lib/results.js";

test("numbers sort as numbers, and empty cells stay last", () => {
  const rows = [["item 10"], [null], [10], ["item 9"], [9]];
  assert.deepEqual(sorted(rows, { column: 0, descending: false }, "en").flat(), [9, 10, "item 9", "item 10", null]);
  assert.deepEqual(sorted(rows, { column: 0, descending: true }, "en").flat(), ["item 10", "item 9", 10, 9, null]);
});

test("dates make a line in the order of time, wherever their column stands", () => {
  const chart = chartOf(["n", "month"], [[5, "2026-02"], [null, "2026-01"]]);
  assert.deepEqual(chart, { kind: "line", labels: ["2026-01", "2026-02"], series: [{ name: "n", values: [null, 5] }] });
  assert.equal(chartOf(["year", "n"], [[2025, 1], [2026, 2]]).kind, "line");
});

test("a list of records makes no chart", () => {
  assert.equal(chartOf(["id", "title"], [[1, "a"], [2, "b"]]), null);
  assert.equal(chartOf(["folder", "n"], [["a", 1], ["a", 2]]), null);
  assert.equal(chartOf(["n"], [[1], [2]]), null);
  assert.deepEqual(chartOf(["folder", "n"], [["a", 1], [null, 2]]).labels, ["a", "—"]);
});
