/**
 * How two channels differ, resource by resource.
 *
 * @import { ActivityProps, StoredFile } from "../types.js"
 * @typedef {{id: string, name: string, environment: string}} Place
 * @typedef {object} Resource
 * @property {string} name
 * @property {boolean} copyable
 * @property {Record<"only_a" | "only_b" | "changed" | "same", number>} counts
 * @property {string[]} only_a
 * @property {string[]} only_b
 * @property {{label: string, more: number, fields: {name: string, a: string, b: string}[]}[]} changed
 */

import { html, icon, styles } from "../lib/ui.js";
import { words } from "../lib/words.js";
import { Environment, Notice } from "../views/parts.js";
import { Workbook } from "./fleet.js";

styles(import.meta.url);

const t = words({
  title: ["{a} compared with {b}", "{a} · {b} 비교"],
  differences: ["{n} {n|difference|differences}", "차이 {n}건"],
  alike: ["The same", "같음"],
  same: ["{n} the same", "{n}건 같음"],
  record: ["Record", "항목"],
  present: ["Present", "있음"],
  absent: ["Absent", "없음"],
  empty: ["empty", "비어 있음"],
  more: ["The workbook has {n} more.", "나머지 {n}건은 엑셀 파일에 있습니다."],
  unread: ["{name} could not be compared: {reason}", "{name} 비교 실패: {reason}"],
  copy: ["Copy {resource} from {name}", "{name}에서 {resource} 복사"],
});

const differing = (/** @type {Resource} */ { counts }) => counts.only_a + counts.only_b + counts.changed;

/** @param {ActivityProps<{a: Place, b: Place, resources: Resource[], unread: {resource: string, reason: string}[], file?: StoredFile}>} props */
export function ComparisonActivity({ content: { a, b, resources, unread, file }, session }) {
  const total = resources.reduce((sum, each) => sum + differing(each), 0);
  const { channel, environment } = session.state.chat;
  const here = [a, b].findIndex((place) => place.id === channel && place.environment === environment);
  const source = [b, a][here];
  const named = (/** @type {Place} */ place) => (a.environment === b.environment ? place.name : `${place.name} (${place.environment})`);
  const title = t("title", { a: named(a), b: named(b) });
  const first = resources.find(differing);

  /** @param {Resource} resource */
  function section(resource) {
    const { name, counts, copyable } = resource;
    const heading = html`<b>${name}</b><span class="grow muted">${counts.same > 0 && t("same", { n: counts.same })}</span>`;
    if (!differing(resource)) return html`<div class="compared-head"><span class="chevron">${icon("equal")}</span>${heading}<span class="badge" data-tone="good">${t("alike")}</span></div>`;
    const toCopy = source && copyable && counts.changed + (here ? counts.only_a : counts.only_b) > 0;
    const unlisted = differing(resource) - resource.only_a.length - resource.only_b.length - resource.changed.length + resource.changed.reduce((sum, each) => sum + each.more, 0);
    return html`<details key=${name} open=${resource === first}>
      <summary class="compared-head"><span class="chevron">${icon("chevron-right")}</span>${heading}<span class="badge" data-tone="warn">${t("differences", { n: differing(resource) })}</span></summary>
      <div class="compared-body">
        <${Differences} resource=${resource} names=${[named(a), named(b)]} />
        ${unlisted > 0 && html`<p class="eyebrow">${t("more", { n: unlisted })}</p>`}
        ${toCopy && html`<button class="button small" disabled=${session.busy} onClick=${() => session.send(`/copy ${name} ${source.id}@${source.environment}`)}>${icon("copy")}${t("copy", { resource: name, name: named(source) })}</button>`}
      </div>
    </details>`;
  }

  return html`<article class="card compared" aria-label=${title}>
    <div class="card-head">
      <span class="tile" data-tone="accent">${icon("git-compare-arrows")}</span>
      <div class="grow"><h2>${title}</h2><div class="card-sub">${a.id}<${Environment} name=${a.environment} /> · ${b.id}<${Environment} name=${b.environment} /></div></div>
      ${total > 0 ? html`<span class="badge" data-tone="warn">${t("differences", { n: total })}</span>` : !unread.length && html`<span class="badge" data-tone="good">${icon("check")}${t("alike")}</span>`}
    </div>
    ${unread.map(({ resource, reason }) => html`<${Notice} tone="warn" name="ban">${t("unread", { name: resource, reason })}<//>`)}
    ${resources.map(section)}
    ${file && html`<div class="change-foot"><${Workbook} file=${file} /></div>`}
  </article>`;
}

/** @param {{resource: Resource, names: string[]}} props */
function Differences({ resource: { name: resource, only_a, only_b, changed }, names }) {
  const has = (/** @type {boolean} */ present) => html`<td><span class="badge" data-tone=${present ? "good" : ""}>${icon(present ? "check" : "x")}${t(present ? "present" : "absent")}</span></td>`;
  const value = (/** @type {string} */ text) => html`<td>${text || html`<i class="muted">${t("empty")}</i>`}</td>`;
  return html`<div class="table-wrap"><table>
    <thead><tr><th>${t("record")}</th>${names.map((name) => html`<th class="clip">${name}</th>`)}</tr></thead>
    <tbody>
      ${changed.map(({ label, fields }) => fields.map(({ name, a, b }) => html`<tr><th scope="row">${label !== resource && label}<code class="muted">${name}</code></th>${value(a)}${value(b)}</tr>`))}
      ${only_a.map((label) => html`<tr><th scope="row">${label}</th>${has(true)}${has(false)}</tr>`)}
      ${only_b.map((label) => html`<tr><th scope="row">${label}</th>${has(false)}${has(true)}</tr>`)}
    </tbody>
  </table></div>`;
}
