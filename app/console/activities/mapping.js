/**
 * Lets a person say which column of a sheet gives which field, and sends that as `/import`.
 *
 * @import { ActivityProps, StoredFile } from "../types.js"
 * @typedef {{header: string, letter: string, name: string, samples: string[], values: string[]}} Column
 * @typedef {{name: string, needed: boolean, choices: string[], by_header: boolean, column: number | null, constant: string | null, values: Record<string, string>}} Field
 * @typedef {{resource: string, fields: Field[]}} Target
 * @typedef {{file: StoredFile, sheet: string, rows: number, columns: Column[], targets: Target[], remembered: boolean, problem: string | null}} Mapping
 */

import { html, icon, styles, typed } from "../lib/ui.js";
import { words } from "../lib/words.js";
import { useId, useState } from "../vendor/hooks.js";
import { Notice } from "../views/parts.js";

styles(import.meta.url);

const t = words({
  title: ["Match the columns to fields", "열을 필드에 연결하기"],
  rows: ["{n} {n|row|rows}", "{n}행"],
  into: ["Import into", "가져올 대상"],
  guessed: ["These are guesses. Check each one against its sample values.", "추측으로 골라 두었습니다. 예시 값을 보고 맞는지 확인하세요."],
  remembered: ["This is how you matched these headers last time.", "같은 열 제목에 지난번에 쓰신 매핑입니다."],
  field: ["Field", "필드"],
  column: ["Column", "열"],
  samples: ["Sample values", "예시 값"],
  needed: ["required", "필수"],
  none: ["Not imported", "가져오지 않음"],
  constant: ["One value for all rows…", "모든 행에 같은 값…"],
  constantOf: ["Value of {field} in every row", "모든 행의 {field} 값"],
  meaning: ["What “{value}” means for {field}", "“{value}”에 해당하는 {field} 값"],
  asWritten: ["As written", "그대로"],
  blank: ["Empty", "비워 두기"],
  choose: ["Choose…", "선택…"],
  more: ["Show {n} more {n|field|fields}", "필드 {n}개 더 보기"],
  missing: ["No new record can be made without: {fields}", "새 레코드를 만들려면 필요합니다: {fields}"],
  unused: ["Not imported: {columns}", "가져오지 않는 열: {columns}"],
  safe: ["Nothing is written until you approve the preview.", "미리 보기를 승인하기 전에는 아무것도 반영되지 않습니다."],
  send: ["Preview the import", "가져오기 미리 보기"],
});
const CONSTANT = "constant";
const FIELDS_SHOWN = 8;

/** @param {ActivityProps<Mapping>} props */
export function MappingActivity({ content, session, last }) {
  const { file, sheet, rows, columns, remembered, problem } = content;
  const [targets, setTargets] = useState(content.targets);
  const [at, setAt] = useState(0);
  const [all, setAll] = useState(false);
  const { resource, fields } = targets[at];
  const change = (/** @type {Field} */ next) => setTargets(targets.with(at, { resource, fields: fields.map((each) => (each.name === next.name ? next : each)) }));

  const isGiven = (/** @type {Field} */ field) => field.column !== null || Boolean(field.constant);
  const shown = fields.filter((field, place) => all || place < FIELDS_SHOWN || fields.length <= FIELDS_SHOWN + 1 || field.needed || isGiven(content.targets[at].fields[place]) || isGiven(field));
  const missing = fields.filter((field) => field.needed && !isGiven(field)).map((field) => field.name);
  const unused = columns.filter((_, place) => !fields.some((field) => field.column === place)).map((column) => column.header);
  const submit = (/** @type {Event} */ event) => (event.preventDefault(), session.send(commandOf(targets[at], columns), [file]));

  return html`<form class="card mapping" aria-label=${t("title")} onSubmit=${submit}>
    <div class="card-head">
      <span class="tile" data-tone="accent">${icon("table")}</span>
      <div class="grow"><h2>${t("title")}</h2><div class="card-sub">${[file.name, !file.name.startsWith(`${sheet}.`) && sheet, t("rows", { n: rows })].filter(Boolean).join(" · ")}</div></div>
      <label class="row eyebrow">${t("into")}
        <select class="field" value=${at} onChange=${typed((value) => setAt(Number(value)))}>${targets.map((each, place) => html`<option value=${place}>${each.resource}</option>`)}</select>
      </label>
    </div>
    ${problem ? html`<${Notice} tone="warn" name="triangle-exclamation-point">${problem}<//>` : html`<${Notice}>${t(remembered && at === 0 ? "remembered" : "guessed")}<//>`}
    <div class="mapping-row mapping-head" aria-hidden="true"><span>${t("field")}</span><span>${t("column")}</span><span>${t("samples")}</span></div>
    ${shown.map((field) => html`<${Row} key="${resource} ${field.name}" field=${field} columns=${columns} change=${change} />`)}
    ${shown.length < fields.length && html`<button type="button" class="change-unfold" onClick=${() => setAll(true)}>${icon("plus")}${t("more", { n: fields.length - shown.length })}</button>`}
    <div class="change-foot">
      <div class="change-sum" aria-live="polite">
        ${missing.length > 0 && html`<b data-tone="warn">${t("missing", { fields: missing.join(", ") })}</b>`}
        <span>${unused.length ? t("unused", { columns: unused.slice(0, 8).join(", ") + (unused.length > 8 ? ", …" : "") }) : t("safe")}</span>
      </div>
      <button class="button ${last ? "primary" : ""}" disabled=${session.busy || !fields.some((field) => field.column !== null)}>${t("send")}${icon("arrow-right")}</button>
    </div>
  </form>`;
}

/** @param {{field: Field, columns: Column[], change: (field: Field) => void}} props */
function Row({ field, columns, change }) {
  const id = useId();
  const { name, needed, choices, constant, values } = field;
  const column = field.column === null ? null : columns[field.column];
  const choose = (/** @type {string} */ value) => change({ ...field, column: value && value !== CONSTANT ? Number(value) : null, constant: value === CONSTANT ? "" : null, values: {} });
  const options = choices.map((choice) => html`<option value=${choice}>${choice}</option>`);
  const ofConstant = { class: "field", required: true, "aria-label": t("constantOf", { field: name }), value: constant, onInput: typed((text) => change({ ...field, constant: text })) };
  const isChoice = (/** @type {string} */ value) => choices.some((choice) => choice.toLowerCase() === value.toLowerCase());
  const foreign = choices.length ? (column?.values ?? []).filter((value) => !isChoice(value) || Object.hasOwn(values, value)) : [];
  const mean = (/** @type {string} */ value, /** @type {string} */ meaning) => change({ ...field, values: { ...values, [value]: meaning } });

  return html`<div class="mapping-row">
    <label for=${id}><b>${name}</b> ${needed && html`<small>${t("needed")}</small>`}</label>
    <select id=${id} class="field ${column || constant !== null ? "" : "muted"}" value=${constant === null ? (field.column ?? "") : CONSTANT} onChange=${typed(choose)}>
      <option value="">${t("none")}</option>
      ${columns.map((each, place) => html`<option value=${place}>${each.letter} · ${each.header}</option>`)}
      <option value=${CONSTANT}>${t("constant")}</option>
    </select>
    ${constant !== null ? (choices.length ? html`<select ...${ofConstant}><option value="">${t("choose")}</option>${options}</select>` : html`<input ...${ofConstant} />`)
      : foreign.length ? html`<div class="mapping-values">${foreign.map((value) => html`<label key=${value}>
          <span class="clip">${value}</span>${icon("arrow-right")}
          <select class="field" aria-label=${t("meaning", { value, field: name })} value=${Object.hasOwn(values, value) ? values[value] : value} onChange=${typed((meaning) => mean(value, meaning))}>
            <option value=${value}>${t("asWritten")}</option>${options}<option value="">${t("blank")}</option>
          </select>
        </label>`)}</div>`
      : html`<div class="mapping-samples">${column?.samples.map((sample) => html`<span class="clip" title=${sample}>${sample}</span>`)}</div>`}
  </div>`;
}

/** @param {Target} target @param {Column[]} columns */
function commandOf({ resource, fields }, columns) {
  const quoted = (/** @type {string} */ text) => `"${text.replace(/["\\]/g, "\\$&")}"`;
  const pairs = fields.flatMap(({ name, column, constant, values, by_header }) => {
    if (constant) return `${name}:=${quoted(constant)}`;
    if (column === null) return by_header ? `${name}=""` : [];
    const meanings = Object.entries(values).filter(([value, meaning]) => value !== meaning);
    return [`${name}=${quoted(columns[column].name)}`, ...meanings.map(([value, meaning]) => `${name}[${quoted(value)}]=${quoted(meaning)}`)];
  });
  return ["/import", resource, ...pairs].join(" ");
}
