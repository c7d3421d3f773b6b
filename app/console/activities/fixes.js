/**
 * From a finding to its fix: the buttons, what a proposal will fix, and what cleared once it was applied.
 *
 * @import { ActivityProps, Diagnosis, Finding } from "../types.js"
 */

import { html, icon, styles } from "../lib/ui.js";
import { words } from "../lib/words.js";
import { useState } from "../vendor/hooks.js";
import { Environment } from "../views/parts.js";

styles(import.meta.url);

const t = words({
  one: ["Fix this", "수정하기"],
  all: ["Fix {n} {n|finding|findings}", "{n}건 수정하기"],
  previewed: ["You approve each change before it is made.", "승인하기 전에는 아무것도 바뀌지 않습니다."],
  elsewhere: ["Fixes are made in this channel's own chat.", "수정은 이 채널의 대화에서 할 수 있습니다."],
  switch: ["Switch to {name}", "{name} 채널로 전환"],
  fixing: ["Fixes for {n} of {total} {total|finding|findings}", "{total}건 중 {n}건 수정 제안"],
  title: ["After the fixes", "수정 후 재진단"],
  again: ["{name} was diagnosed again", "{name} 채널을 다시 진단했습니다"],
  cleared: ["{n} cleared", "해결 {n}건"],
  appeared: ["{n} new", "새로 발견 {n}건"],
  remaining: ["{n} still found", "남음 {n}건"],
  unchecked: ["{n} could not be checked", "확인 불가 {n}건"],
  more: ["Show {n} more", "{n}건 더 보기"],
});

/** @typedef {{place: Pick<Diagnosis, "channel" | "name">, session: ActivityProps<unknown>["session"]}} Where */

/** `/fix` acts on the chat's channel, so it is offered only for that one. @param {Where} where */
const isHere = ({ place, session }) => session.state.chat.channel === place.channel;

/** @param {Where & {finding: Finding}} props */
export function FixOne({ finding, place, session }) {
  return isHere({ place, session }) && html`<button class="button small fix-one" disabled=${session.busy} onClick=${() => session.send(`/fix ${finding.id}`)}>${icon("wrench")}${t("one")}</button>`;
}

/** @param {Where & {findings: Finding[]}} props */
export function FixAll({ findings, place, session }) {
  const n = findings.filter((each) => each.fix).length, here = isHere({ place, session });
  return n > 0 && html`<div class="change-foot">
    <span class="change-sum">${t(here ? "previewed" : "elsewhere")}</span>
    <button class="button" disabled=${session.busy} onClick=${() => session.send(here ? "/fix" : `/channel ${place.channel}`)}>${here && icon("wrench")}${here ? t("all", { n }) : t("switch", { name: place.name })}</button>
  </div>`;
}

/** @param {ActivityProps<{findings: Finding[], chosen: string[]}>} props */
export function FixesActivity({ content: { findings, chosen } }) {
  const ids = new Set(chosen);
  return html`<details class="tool">
    <summary><span class="tool-line">${icon("wrench")}<span class="tool-name clip">${t("fixing", { n: ids.size, total: findings.length })}</span><span class="chevron">${icon("chevron-right")}</span></span></summary>
    <div class="tool-detail"><${Listed} found=${findings.filter(({ id }) => ids.has(id))} picture="wrench" note=${(/** @type {Finding} */ each) => each.fix?.label} /></div>
  </details>`;
}

const GROUPS = /** @type {const} */ ([
  ["cleared", "good", "circle-check"],
  ["appeared", "bad", "plus"],
  ["remaining", "warn", "circle-dashed"],
  ["unchecked", "", "circle-question-mark"],
]);

/** @param {ActivityProps<Diagnosis & Record<(typeof GROUPS)[number][0], Finding[]>>} props */
export function RecheckActivity({ content, session }) {
  const groups = GROUPS.filter(([group]) => content[group].length > 0);
  return html`<article class="card recheck" aria-label=${t("title")}>
    <div class="card-head">
      <span class="tile" data-tone=${content.cleared.length ? "good" : "warn"}>${icon("list-checks")}</span>
      <div class="grow"><h2>${t("title")}</h2><div class="card-sub">${t("again", { name: content.name })}<${Environment} name=${content.environment} /></div></div>
    </div>
    ${groups.map(([group, tone, picture]) => html`<div class="recheck-group" data-tone=${tone}>
      <h3>${t(group, { n: content[group].length })}</h3>
      <${Listed} found=${content[group]} picture=${picture} note=${(/** @type {Finding} */ each) => group !== "cleared" && each.advice} />
    </div>`)}
    <${FixAll} findings=${[...content.remaining, ...content.appeared]} place=${content} session=${session} />
  </article>`;
}

/** @param {{found: Finding[], picture: import("../lib/ui.js").IconName, note: (finding: Finding) => unknown}} props */
function Listed({ found, picture, note }) {
  const [shown, setShown] = useState(8);
  const more = Math.min(found.length - shown, 100);
  return html`<ul class="found">
    ${found.slice(0, shown).map((each) => html`<li key=${each.id}>${icon(picture)}<span class="grow">${each.message}<small>${note(each)}</small></span></li>`)}
    ${more > 0 && html`<li><button class="button small quiet" aria-expanded="false" onClick=${() => setShown(shown + more)}>${t("more", { n: more })}</button></li>`}
  </ul>`;
}
