/**
 * One item in full: every field before and after, its request, and the ways to correct or decide it.
 *
 * @import { ChangeSet, Item } from "../types.js"
 * @import { Children } from "../lib/ui.js"
 */

import { html, icon, styles, typed } from "../lib/ui.js";
import { common, words } from "../lib/words.js";
import { useState } from "../vendor/hooks.js";
import { Dialog } from "../views/overlays.js";
import { Code, Notice } from "../views/parts.js";
import { marked } from "./diff.js";
import { fieldsOf, named, statusBadge } from "./statuses.js";

styles(import.meta.url);

const t = words({
  untitled: ["Item {n}", "{n}번 항목"],
  source: ["{sheet}, row {row}", "{sheet} {row}행"],
  confidence: ["Confidence {n}%", "신뢰도 {n}%"],
  field: ["Field", "필드"],
  request: ["The exact request", "실제로 보내는 요청"],
  links: ["This request holds links:", "이 요청에 들어 있는 링크:"],
  irreversible: ["This cannot be undone.", "되돌릴 수 없는 변경입니다."],
  inferred: ["The reply was lost. A record with the same key was found afterwards, so this is taken as done.", "응답을 받지 못했지만 같은 키의 항목이 확인되어 완료로 처리했습니다."],
  undecided: ["It may or may not have been written. Look in the channel first: sending it again could make a duplicate.", "반영되었을 수도, 아닐 수도 있습니다. 다시 보내면 중복될 수 있으니 먼저 채널을 확인하세요."],
  skip: ["Leave out", "제외하기"],
  include: ["Include", "포함하기"],
  choices: ["Did you mean", "이 중 하나인가요?"],
  edit: ["Edit", "수정"],
  save: ["Save and check again", "저장하고 다시 검사"],
  done: ["It is there", "반영되어 있음"],
  resend: ["Send again", "다시 보내기"],
});

/**
 * `digest` is the set's when the item was opened, so a revision of stale values is refused.
 * @param {{item: Item, digest: string, changeSet: ChangeSet, act: import("./card.js").Act, acting: boolean, refused: Children, close: () => void}} props
 */
export function ItemDialog({ item, digest, changeSet: { can, parts = [] }, act, acting, refused, close }) {
  const { index, status, problems } = item;
  const given = { ...item.values, ...Object.fromEntries(problems.flatMap(({ field }) => (field ? [[field, item.values[field] ?? ""]] : []))) };
  const correctable = can.revise && Object.keys(given).length > 0;
  const [values, setValues] = useState(correctable && status === "quarantined" ? given : null);
  const deciding = can.decide && status === "unknown";

  /** @param {string} label @param {string} verb @param {object} body */
  const button = (label, verb, body, kind = "") =>
    html`<button class="button ${kind}" disabled=${acting} onClick=${async () => (await act(verb, body)) && close()}>${label}</button>`;
  const buttons = [
    can.revise && (status === "pending" || status === "quarantined") && button(t("skip"), "revise", { digest, skip: [index] }),
    can.revise && status === "skipped" && button(t("include"), "revise", { digest, include: [index] }),
    correctable && !values && status === "pending" && html`<button class="button" onClick=${() => setValues(given)}>${icon("pencil")}${t("edit")}</button>`,
    values && html`<button class="button" onClick=${close}>${common("cancel")}</button>`,
    values && button(t("save"), "revise", { digest, correct: [{ index, values }] }, "primary"),
    ...(deciding ? /** @type {const} */ (["skip", "resend", "done"]) : []).map((decision) => button(t(decision), "decide", { items: [index], decision })),
  ].filter(Boolean);

  const facts = [parts.length > 0 && item.channel_name, item.resource, ...item.source.map((each) => t("source", each)), item.confidence !== null && item.confidence < 1 && t("confidence", { n: Math.round(item.confidence * 100) })];
  const elsewhere = problems.filter(({ field }) => !values || !field);
  return html`<${Dialog} title=${item.label || t("untitled", { n: index + 1 })} aside=${statusBadge(item)} unsaved=${values && JSON.stringify(values) !== JSON.stringify(given)} close=${close}>
    <div class="dialog-body" tabindex="0">
      <p class="eyebrow">${facts.filter(Boolean).join(" · ")}</p>
      ${refused}
      ${item.reason && !(status === "quarantined" && problems.length) && html`<${Notice} tone=${status === "failed" ? "bad" : ""} name="circle-exclamation-point">${item.reason}<//>`}
      ${elsewhere.map(({ cell, column, reason }) => html`<${Notice} tone="warn" name="triangle-exclamation-point"><b>${[column, cell].filter(Boolean).join(" · ")}</b> ${reason}<//>`)}
      ${deciding && html`<${Notice} tone="warn" name="circle-question-mark">${t("undecided")}<//>`}
      ${item.inferred && html`<${Notice}>${t("inferred")}<//>`}
      ${status === "pending" && !item.reversible && html`<${Notice} tone="warn" name="triangle-exclamation-point">${t("irreversible")}<//>`}
      ${item.links.length > 0 && html`<${Notice} tone="warn" name="link">${t("links")}${item.links.map((link) => html`<p><code>${link}</code></p>`)}<//>`}
      ${values ? html`<${Correction} values=${values} problems=${problems} change=${setValues} />` : html`<${Comparison} item=${item} />`}
      ${item.method && !values && html`<details class="item-request">
        <summary class="row eyebrow"><span class="chevron">${icon("chevron-right")}</span>${t("request")}</summary>
        <${Code} wrapped label="HTTP" text=${requestOf(item)} />
      </details>`}
    </div>
    ${buttons.length > 0 && html`<div class="dialog-foot">${buttons}</div>`}
  <//>`;
}

/** @param {Item} item */
function requestOf({ method, path, query, body }) {
  const parts = [query && Object.keys(query).length ? { query } : null, body].filter((part) => part !== null && part !== undefined);
  return [`${method} ${path}`, ...parts.map((part) => JSON.stringify(part, null, 2))].join("\n\n");
}

/** @param {{item: Item}} props */
function Comparison({ item }) {
  const fields = fieldsOf(item.before || item.after || item.body ? item : { ...item, after: item.values }).filter((each) => each.changed || each.before || each.after);
  const sides = /** @type {const} */ (["before", "after"]).filter((side) => item.action === "update" || fields.some((each) => each[side]));
  if (!fields.length) return null;
  return html`<div class="table-wrap comparison"><table>
    <thead><tr><th>${t("field")}</th>${sides.map((side) => html`<th>${named(side)}</th>`)}</tr></thead>
    <tbody>${fields.map((field) => html`<tr class=${field.changed ? "" : "muted"}>
      <th scope="row">${field.name}</th>${sides.map((side) => html`<td>${marked(field, side) || "—"}</td>`)}
    </tr>`)}</tbody>
  </table></div>`;
}

/** @param {{values: Record<string, string>, problems: Item["problems"], change: (values: Record<string, string>) => void}} props */
function Correction({ values, problems, change }) {
  return Object.entries(values).map(([name, value]) => {
    const own = problems.filter(({ field }) => field === name);
    const choices = [...new Set(own.flatMap((each) => each.choices))];
    return html`<div key=${name} class="correction">
      <label>
        <span class="eyebrow">${[name, own[0]?.cell].filter(Boolean).join(" · ")}</span>
        <textarea class="field" rows=${value.length > 80 ? 3 : 1} autofocus=${own.length > 0} aria-invalid=${own.length > 0} value=${value} onInput=${typed((text) => change({ ...values, [name]: text }))}></textarea>
        ${own.map(({ reason }) => html`<small>${reason}</small>`)}
      </label>
      ${choices.length > 0 && html`<div class="choices" role="group" aria-label=${t("choices")}>
        <span class="eyebrow">${t("choices")}</span>
        ${choices.map((choice) => html`<button class="button small" aria-pressed=${choice === value} onClick=${() => change({ ...values, [name]: choice })}>${choice}</button>`)}
      </div>`}
    </div>`;
  });
}
