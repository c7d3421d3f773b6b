/**
 * A bar or line chart of one or more series of numbers. Its library is fetched only when a chart is first drawn.
 *
 * @typedef {object} ChartData
 * @property {"bar" | "line"} kind
 * @property {string[]} labels One for each bar or point, in order.
 * @property {{name: string, values: (number | null)[]}[]} series
 */

import { html, styles } from "../lib/ui.js";
import { language, words } from "../lib/words.js";
import { useEffect, useRef, useState } from "../vendor/hooks.js";

styles(import.meta.url);

const t = words({
  bar: ["Bar chart of {series}, with {n} {n|label|labels}", "{series} 막대 그래프, 항목 {n}개"],
  line: ["Line chart of {series}, from {first} to {last}", "{series} 선 그래프, {first}부터 {last}까지"],
  failed: ["The chart could not be loaded.", "그래프를 불러오지 못했습니다."],
});
const COLOURS = 6;
const LABEL_LENGTH = 24;
const DAY = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?$/;

/** A screen reader gets only a description, so show the numbers as a table too. @param {ChartData} props */
export function Chart({ kind, labels, series }) {
  const canvas = useRef(/** @type {HTMLCanvasElement | null} */ (null));
  const [failed, setFailed] = useState(false);
  const theme = useTheme();
  useEffect(() => {
    const drawing = import("../vendor/chart.js").then(
      ({ default: Library }) => canvas.current && new Library(canvas.current, configuration({ kind, labels, series }, canvas.current)),
      () => setFailed(true),
    );
    return () => void drawing.then((chart) => chart?.destroy());
  }, [JSON.stringify([kind, labels, series]), theme, language()]);

  if (failed) return html`<p class="muted">${t("failed")}</p>`;
  const height = kind === "line" ? 240 : 44 + (series.length > 1 ? 32 : 0) + labels.length * (12 + 12 * series.length);
  const description = t(kind, { series: series.map((each) => each.name).join(", "), n: labels.length, first: labels[0], last: labels[labels.length - 1] });
  return html`<div class="chart" style=${{ height: `${height}px` }}><canvas ref=${canvas} role="img" aria-label=${description}></canvas></div>`;
}

/** Changes whenever the page's colours may have. A canvas does not follow the style sheet by itself. */
function useTheme() {
  const [version, setVersion] = useState(0);
  useEffect(() => {
    const changed = () => setVersion((each) => each + 1);
    const [dark, observer] = [matchMedia("(prefers-color-scheme: dark)"), new MutationObserver(changed)];
    dark.addEventListener("change", changed);
    observer.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    return () => (dark.removeEventListener("change", changed), observer.disconnect());
  }, []);
  return version;
}

/** Bars lie on their side, so that long labels can be read. @param {ChartData} data @param {HTMLElement} canvas @returns {any} */
function configuration({ kind, labels, series }, canvas) {
  const colour = (/** @type {string} */ name) => ((canvas.style.color = `var(--${name})`), getComputedStyle(canvas).color);
  const font = { family: getComputedStyle(canvas).fontFamily, size: 12 };
  const ticks = { color: colour("muted"), font, maxRotation: 0 };
  // Days stand as far apart as they are, so a gap in the dates is a gap in the chart.
  const times = kind === "line" && labels.every((label) => DAY.test(label)) ? labels.map((label) => Date.parse(label.replace(" ", "T"))) : [];
  const timed = times.length > 0 && times.every(Number.isFinite);
  const short = (/** @type {string} */ label = "") => (label.length > LABEL_LENGTH ? `${label.slice(0, LABEL_LENGTH - 1)}…` : label);
  const names = {
    grid: { display: false },
    border: { color: colour("line-strong") },
    ticks: { ...ticks, autoSkip: kind === "line", autoSkipPadding: 24, callback: (/** @type {number} */ at) => short(labels[timed ? times.indexOf(at) : at]) },
    ...(timed && { type: "linear", min: Math.min(...times), max: Math.max(...times), afterBuildTicks: (/** @type {any} */ axis) => (axis.ticks = spaced(times, axis.chart.width / 130).map((value) => ({ value }))) }),
  };
  const whole = series.every(({ values }) => values.every((value) => Number.isInteger(value ?? 0)));
  const numbers = { beginAtZero: true, grid: { color: colour("line") }, border: { display: false }, ticks: { ...ticks, maxTicksLimit: 7, ...(whole && { precision: 0 }) } };
  const datasets = series.map(({ name, values }, at) => {
    const own = colour(`series-${(at % COLOURS) + 1}`);
    const look = kind === "line" ? { borderWidth: 2, clip: false, pointRadius: labels.length > 40 ? 0 : 2.5 } : { borderRadius: 3, maxBarThickness: 16 };
    return { label: name, data: timed ? values.map((y, point) => ({ x: times[point], y })) : values, backgroundColor: own, borderColor: own, ...look };
  });
  return {
    type: kind,
    data: { labels: timed ? [] : labels, datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      locale: language(),
      indexAxis: kind === "bar" ? "y" : "x",
      interaction: { mode: "index", intersect: false, axis: kind === "bar" ? "y" : "x" },
      scales: kind === "bar" ? { x: numbers, y: names } : { x: names, y: numbers },
      plugins: {
        legend: { display: series.length > 1, align: "start", labels: { color: colour("soft"), font, boxWidth: 10, boxHeight: 10 } },
        tooltip: { titleFont: font, bodyFont: font, callbacks: { title: (/** @type {{dataIndex: number}[]} */ [point]) => labels[point.dataIndex] } },
      },
    },
  };
}

/** Those of the rising `times` that leave room for about `most` labels. @param {number[]} times @param {number} most */
function spaced(times, most) {
  const gap = (times[times.length - 1] - times[0]) / most;
  let last = -Infinity;
  return times.filter((time) => time - last >= gap && ((last = time), true));
}
