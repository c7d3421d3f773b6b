/**
 * The values found in a document, each with its source. An unsure one is quarantined until a person accepts it.
 *
 * @import { ActivityProps } from "../types.js"
 * @import { Claim } from "./claims.js"
 *
 * @typedef {Pick<Claim, "quote" | "line" | "page" | "sheet" | "row"> & {field: string, value: string, confidence: number, status: string}} Value
 */

import { call, route } from "../lib/api.js";
import { explain } from "../lib/problems.js";
import { useReading } from "../lib/reading.js";
import { html, icon, styles, typed } from "../lib/ui.js";
import { words } from "../lib/words.js";
import { useState } from "../vendor/hooks.js";
import { Notice } from "../views/parts.js";
import { Passage, placeOf } from "./claims.js";

styles(import.meta.url);

const t = words({
  title: ["Found in {name}", "{name}에서 찾은 값"],
  field: ["Field", "항목"],
  value: ["Value", "값"],
  confidence: ["Confidence", "신뢰도"],
  source: ["Source", "출처"],
  held: ["Quarantined", "보류"],
  accept: ["Accept", "승인"],
  none: ["Nothing was found.", "찾은 값이 없습니다."],
});

/** @param {ActivityProps<{file: {id: string, name: string}, values: Value[], gaps: string[]}>} props */
export function ExtractionActivity({ content: { file, values, gaps } }) {
  const path = route`/v1/files/${file.id}/metadata`;
  const { data, error: unread, fresh, again } = useReading(path);
  const [saving, setSaving] = useState(false);
  const [open, setOpen] = useState(/** @type {Value | null} */ (null));
  const [error, setError] = useState(/** @type {unknown} */ (null));
  /** @param {string} field @returns {unknown[]} */
  const stored = (field) => [data?.metadata[field] ?? []].flat();
  /** @type {{field: string, found: string, value: string}[]} */
  const corrections = data?.corrections ?? [];
  /** What stands for a found value in the file's metadata, if anything does. @param {Value} each */
  function accepted({ field, value }) {
    const standing = corrections.find((each) => each.field === field && each.found === value)?.value ?? value;
    return stored(field).includes(standing) ? standing : null;
  }
  /** @param {Value} each @param {string} value */
  async function accept({ field, value: found }, value) {
    setSaving(true);
    try {
      // A field is replaced whole, and another card or tab may have added to it since this one read it.
      const had = [(await call("GET", path)).metadata[field] ?? []].flat();
      await call("PATCH", path, { body: { metadata: { [field]: [...new Set([...had, value].map(String))] }, corrections: [{ field, found, value }] } });
      setError(null);
    } catch (problem) {
      setError(problem);
    }
    setSaving(false);
    again();
  }
  return html`<article class="card extraction" aria-label=${t("title", file)}>
    <div class="card-head"><span class="tile" data-tone="accent">${icon("file-text")}</span><h2 class="grow">${t("title", file)}</h2></div>
    ${[...gaps, ...(values.length ? [] : [t("none")]), ...(error || unread ? [explain(error || unread)] : [])].map((gap) => html`<${Notice} tone="warn">${gap}<//>`)}
    ${values.length > 0 && html`<div class="table-wrap" tabindex="0"><table>
      <thead><tr>${/** @type {const} */ (["field", "value", "confidence", "source"]).map((name) => html`<th>${t(name)}</th>`)}</tr></thead>
      <tbody>${values.map((each) => html`<tr>
        <td>${each.field}</td>
        <td>${each.status === "done" ? each.value : accepted(each) ?? (data || unread ? html`<${Review} found=${each} busy=${saving || !fresh} accept=${accept} />` : "…")}</td>
        <td>${Math.round(each.confidence * 100)}%</td>
        <td><button class="button small quiet" onClick=${() => setOpen(each)}>${placeOf(each)}</button></td>
      </tr>`)}</tbody>
    </table></div>`}
    ${open && html`<${Passage} claim=${{ ...open, source: file.id, file_name: file.name }} close=${() => setOpen(null)} />`}
  </article>`;
}

/** @param {{found: Value, busy: boolean, accept: (found: Value, value: string) => void}} props */
function Review({ found, busy, accept }) {
  const [text, setText] = useState(found.value);
  return html`<div class="row">
    <input class="field" aria-label=${found.field} value=${text} onInput=${typed(setText)} />
    <span class="badge" data-tone="warn">${t("held")}</span>
    <button class="button small" disabled=${busy || !text.trim()} onClick=${() => accept(found, text.trim())}>${t("accept")}</button>
  </div>`;
}
