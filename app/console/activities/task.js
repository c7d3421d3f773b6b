/**
 * A task of the channel pack: what an edit changes, its graph, its cases, and a conversation to try it in.
 *
 * @import { Shown, Walk } from "./task-types.js"
 */

import { html, icon, styles } from "../lib/ui.js";
import { common, words } from "../lib/words.js";
import { useState } from "../vendor/hooks.js";
import { Dialog } from "../views/overlays.js";
import { Code, IconButton, Notice, Tabs } from "../views/parts.js";
import { caption, kindName, TaskGraph, TONES } from "./task-graph.js";
import { Conversation, Lines, Outcome } from "./task-try.js";

styles(import.meta.url);

const t = words({
  label: ["Task: {name}", "태스크: {name}"],
  new: ["New task", "새 태스크"],
  edit: ["Edit", "수정안"],
  draft: ["Draft", "초안"],
  published: ["Published", "게시됨"],
  changes: ["What changes", "바뀌는 내용"],
  unsound: ["This task is unsound, so it cannot be tried.", "흐름에 오류가 있어 시험해 볼 수 없습니다."],
  view: ["Cases or a trial", "예시 또는 시험"],
  cases: ["{n} {n|case|cases}", "예시 {n}건"],
  try: ["Try it", "직접 해 보기"],
  invite: ["Play the customer, and watch the path that the bot takes.", "고객이 되어 대화하면서 봇이 가는 경로를 확인하세요."],
  covered: ["The cases cover every branch.", "모든 분기를 예시로 확인했습니다."],
  uncovered: ["No case covers:", "예시가 없는 분기:"],
  show: ["Show {n} {n|step|steps} and the cases", "{n}개 단계와 예시 보기"],
  expand: ["Open in a larger view", "크게 보기"],
});

/** @param {import("../types.js").ActivityProps<Shown>} props */
export function TaskActivity({ content: shown }) {
  const { task, status, errors, changes } = shown;
  const [unfolded, setUnfolded] = useState(!shown.folded);
  const [large, setLarge] = useState(false);
  const published = task.state === "published";
  const head = (/** @type {import("../lib/ui.js").Children} */ button) => html`<div class="card-head">
    <span class="tile" data-tone="accent">${icon("workflow")}</span>
    <div class="grow"><h2>${task.name}</h2><div class="task-trigger" title=${task.trigger}>${task.trigger}</div></div>
    ${status !== "saved" && html`<span class="badge" data-tone="accent">${t(status)}</span>`}
    <span class="badge" data-tone=${published ? "good" : ""}><span class="dot"></span>${t(published ? "published" : "draft")}</span>
    ${button}
  </div>`;

  return html`<article class="card task" aria-label=${t("label", { name: task.name })}>
    ${head(shown.edges && html`<${IconButton} small name="maximize-2" label=${t("expand")} onClick=${() => setLarge(true)} />`)}
    ${errors.length > 0 && html`<${Notice} tone="bad" name="circle-x"><b>${t("unsound")}</b>${errors.map((error) => html`<p>${error}</p>`)}<//>`}
    ${changes.length > 0 && html`<${Changes} shown=${shown} />`}
    ${!shown.edges ? html`<${Code} wrapped label="JSON" text=${JSON.stringify(task, null, 2)} />`
      : unfolded ? html`<${Bench} shown=${shown} />`
      : html`<button class="change-unfold" aria-expanded="false" onClick=${() => setUnfolded(true)}><span class="chevron">${icon("chevron-right")}</span>${t("show", { n: task.nodes.length })}</button>`}
    ${large && html`<${Dialog} bare kind="full" title=${task.name} close=${() => setLarge(false)}>
      ${head(html`<${IconButton} name="x" label=${common("close")} onClick=${() => setLarge(false)} />`)}
      <${Bench} shown=${shown} />
    <//>`}
  </article>`;
}

/** @param {{shown: Shown}} props */
function Changes({ shown: { changes, described } }) {
  const text = (/** @type {unknown} */ value) => (value === null ? "" : typeof value === "string" ? value : JSON.stringify(value));
  // A card that an earlier release stored has only the raw fields.
  const lines = described ?? changes.map(({ node, field, before, after }) => [[node, field].filter(Boolean).join(" · "), text(before), text(after)]);
  return html`<ul class="task-changes" aria-label=${t("changes")}>
    ${lines.map(([what, before, after]) => {
      const kind = before && after ? "changed" : after ? "added" : "removed";
      return html`<li>
        <span class="badge" data-tone=${TONES[kind]}>${kindName(kind)}</span>
        <span class="grow">${what}:${before && html`<del>${before}</del>`}${before && after && " →"}${after && html`<ins>${after}</ins>`}</span>
      </li>`;
    })}
  </ul>`;
}

/** @param {{shown: Shown}} props */
function Bench({ shown }) {
  const { task, cases, errors } = shown;
  const [trying, setTrying] = useState(false);
  const [walk, setWalk] = useState(/** @type {Walk | null} */ (null));
  const choose = (/** @type {string} */ tab) => (tab === "try") !== trying && (setTrying(tab === "try"), setWalk(null));
  const tabs = [["cases", t("cases", { n: cases.length })], ["try", html`${icon("play")}${t("try")}`]];
  return html`<div class="task-bench">
    <${TaskGraph} shown=${shown} walk=${walk} />
    ${!errors.length && html`<div class="task-side"><div>
      ${cases.length > 0 && html`<${Tabs} label=${t("view")} options=${tabs} value=${trying ? "try" : "cases"} choose=${choose} />`}
      ${trying ? html`<${Conversation} task=${task} walk=${walk} walked=${setWalk} />`
        : cases.length ? html`<${Cases} shown=${shown} walk=${walk} choose=${setWalk} />`
        : html`<div class="empty"><span class="tile" data-tone="accent">${icon("flask-conical")}</span><p>${t("invite")}</p><button class="button" onClick=${() => choose("try")}>${icon("play")}${t("try")}</button></div>`}
    </div></div>`}
  </div>`;
}

/** @param {{shown: Shown, walk: Walk | null, choose: (walk: Walk | null) => void}} props */
function Cases({ shown, walk, choose }) {
  return html`<div class="task-cases">
    ${shown.uncovered.length
      ? html`<${Notice} tone="warn" name="circle-dashed"><b>${t("uncovered")}</b>${shown.uncovered.map((edge) => html`<p><code>${edge.node}</code> ${caption(shown, edge)}</p>`)}<//>`
      : html`<${Notice} tone="good" name="circle-check">${t("covered")}<//>`}
    ${shown.cases.map((each) => html`<div class="task-case">
      <button aria-expanded=${each === walk} onClick=${() => choose(each === walk ? null : each)}>
        <b>${each.name}</b>
        <code class="muted">${each.path.join(" → ")}</code>
        <${Outcome} walk=${each} />
      </button>
      ${each === walk && html`<div class="task-talk"><${Lines} walk=${each} /></div>`}
    </div>`)}
  </div>`;
}
