/**
 * The channels of a change set. A proposal groups them by their change, and an approved set by how far each has come.
 *
 * @import { ChangeSet, Part } from "../types.js"
 * @import { IconName } from "../lib/ui.js"
 * @typedef {{key: string, kind: Kind, parts: Part[], note?: string}} Section
 * @typedef {keyof typeof KINDS} Kind
 * @typedef {{changeSet: ChangeSet, opened: string, open: (part: Part | null) => void, act: import("./card.js").Act, held: boolean}} Props
 */

import { html, icon, styles, typed } from "../lib/ui.js";
import { words } from "../lib/words.js";
import { useState } from "../vendor/hooks.js";
import { LOOKS, planned, Progress } from "./statuses.js";

styles(import.meta.url);

const t = words({
  title: ["Channels", "채널"],
  same: ["{n} channels get the same change", "채널 {n}곳에 같은 변경"],
  different: ["{n} {n|channel gets|channels get} a different change", "채널 {n}곳은 변경 내용이 다름"],
  unchanged: ["{n} {n|channel has|channels have} nothing to change", "채널 {n}곳은 바꿀 내용 없음"],
  skipped: ["{n} {n|channel is|channels are} left out", "채널 {n}곳 제외"],
  unread: ["{n} {n|channel|channels} could not be read", "채널 {n}곳은 읽지 못함"],
  partial: ["{n} {n|channel is|channels are} not finished", "채널 {n}곳 미완료"],
  applying: ["Writing to {n} {n|channel|channels}", "채널 {n}곳에 적용 중"],
  waiting: ["{n} {n|channel is|channels are} waiting", "채널 {n}곳 대기 중"],
  applied: ["{n} {n|channel is|channels are} done", "채널 {n}곳 완료"],
  undone: ["{n} {n|channel was|channels were} undone", "채널 {n}곳 되돌림"],
  untouched: ["{n} {n|channel was|channels were} not written to", "채널 {n}곳에 반영하지 않음"],
  each: ["{what} in each", "채널마다 {what}"],
  more: ["{names} and {n} more", "{names} 외 {n}곳"],
  find: ["Find a channel", "채널 찾기"],
  none: ["No channel matches.", "일치하는 채널이 없습니다."],
  rows: ["Rows", "행 보기"],
  example: ["Show the rows", "행 보기"],
  pending: ["{n} to apply", "적용 예정 {n}건"],
  quarantined: ["{n} quarantined", "보류 {n}건"],
  skip: ["Leave out", "제외하기"],
  include: ["Include", "포함하기"],
});

/** In the order in which an approved set lists them: what needs a person comes first. */
const KINDS = /** @satisfies {Record<string, [tone: string, icon: IconName]>} */ ({
  same: ["accent", "layers"],
  different: ["warn", "git-branch"],
  partial: ["warn", "circle-exclamation-point"],
  applying: LOOKS.sending,
  waiting: ["", "clock"],
  applied: LOOKS.done,
  undone: ["", "undo-2"],
  untouched: LOOKS.skipped,
  unread: ["bad", "wifi-off"],
  unchanged: LOOKS.unchanged,
  skipped: LOOKS.skipped,
});
const MOST_ALIKE = 5;
const NAMED = 3;
const SEARCHED_FROM = 9;

/** @param {Part} part @returns {Kind} */
const kindOf = ({ status }) => (status === "proposed" ? "different" : status === "rejected" || status === "expired" ? "untouched" : status);

/** @param {ChangeSet} changeSet @returns {Section[]} */
function sectionsOf({ status, parts = [], groups = [] }) {
  const rest = new Map(parts.map((part) => [part.channel, part]));
  const kinds = new Map(groups.flatMap(({ kind, channels }) => channels.map((channel) => [channel, kind === "same" ? "different" : kind])));
  const alike = (status === "proposed" ? groups : []).filter(({ kind }) => kind === "same").slice(0, MOST_ALIKE);
  /** @type {Section[]} */
  const sections = alike.map(({ channels, actions }, at) => {
    const members = channels.flatMap((channel) => rest.get(channel) ?? []);
    channels.forEach((channel) => rest.delete(channel));
    const what = planned(actions).map(([, text]) => text).join(", ");
    return { key: `same-${at}`, kind: "same", parts: members, note: what && t("each", { what }) };
  });
  for (const kind of /** @type {Kind[]} */ (Object.keys(KINDS))) {
    const members = [...rest.values()].filter((part) => ((status === "proposed" && kinds.get(part.channel)) || kindOf(part)) === kind);
    if (members.length) sections.push({ key: kind, kind, parts: members });
  }
  return sections;
}

/** @param {Props} props */
export function Channels(props) {
  const { status, parts = [] } = props.changeSet;
  return html`
    ${["applying", "partial"].includes(status) && html`<div class="channel-map" aria-hidden="true">
      ${parts.map((part) => html`<span key=${part.id} data-tone=${KINDS[kindOf(part)][0]} data-status=${part.status} title=${part.channel_name}></span>`)}
    </div>`}
    <ul class="change-groups" aria-label=${t("title")}>
      ${sectionsOf(props.changeSet).map((section) => html`<${Group} key=${section.key} section=${section} ...${props} />`)}
    </ul>`;
}

/** @param {Props & {section: Section}} props */
function Group({ section: { kind, parts, note }, ...props }) {
  const [toggled, setUnfolded] = useState(/** @type {boolean | null} */ (null));
  const [sought, setSought] = useState("");
  const unfolded = toggled ?? (kind === "applying" || (["different", "partial", "unread"].includes(kind) && parts.length <= NAMED));
  const [tone, name] = KINDS[kind];
  const names = parts.slice(0, NAMED).map((part) => part.channel_name).join(", ");
  const searched = parts.length >= SEARCHED_FROM;
  const found = parts.filter((part) => !searched || `${part.channel_name} ${part.channel}`.toLowerCase().includes(sought.trim().toLowerCase()));
  const isOpen = props.opened === parts[0].channel;
  const under = [note, !unfolded && (parts.length > NAMED ? t("more", { names, n: parts.length - NAMED }) : names)];
  return html`<li>
    <button class="change-group" aria-expanded=${unfolded} onClick=${() => setUnfolded(!unfolded)}>
      <span class="tile" data-tone=${tone}>${icon(name)}</span>
      <span class="grow"><span class="change-edits">${t(kind, { n: parts.length })}</span><small>${under.filter(Boolean).join(" · ")}</small></span>
      <span class="chevron">${icon("chevron-right")}</span>
    </button>
    ${kind === "same" && html`<button class="button small quiet" onClick=${() => props.open(isOpen ? null : parts[0])}>${t("example")}</button>`}
    ${unfolded && html`<div class="channel-list">
      ${searched && html`<input class="field" type="search" aria-label=${t("find")} placeholder=${t("find")} value=${sought} onInput=${typed(setSought)} />`}
      ${found.length ? html`<ul class="channel-rows" tabindex="0" aria-label=${t(kind, { n: parts.length })}>${found.map((part) => html`<${Row} key=${part.id} part=${part} ...${props} />`)}</ul>` : html`<p class="muted">${t("none")}</p>`}
    </div>`}
  </li>`;
}

/** @param {Props & {part: Part}} props */
function Row({ part, changeSet: { digest, can }, opened, open, act, held }) {
  const { channel, channel_name, status, counts, detail } = part;
  const verb = status === "skipped" ? "include" : status === "proposed" ? "skip" : null;
  const facts = /** @type {const} */ (["pending", "quarantined"]).flatMap((each) => (status === "proposed" && counts[each] ? t(each, { n: counts[each] }) : []));
  const hasRows = status !== "skipped" && Object.values(counts).some(Boolean);
  return html`<li aria-current=${opened === channel || null}>
    <span class="grow"><b>${channel_name}</b> <span class="muted">${channel === channel_name ? "" : channel}</span>${detail && html`<small>${detail}</small>`}</span>
    ${["applying", "partial", "applied"].includes(status) ? html`<${Progress} counts=${counts} of=${channel_name} />` : html`<span class="muted">${facts.join(" · ")}</span>`}
    ${hasRows && html`<button class="button small quiet" aria-label="${t("rows")}: ${channel_name}" onClick=${() => open(opened === channel ? null : part)}>${t("rows")}</button>`}
    ${can.revise && verb && html`<button class="button small quiet" aria-label="${t(verb)}: ${channel_name}" disabled=${held} onClick=${() => act("revise", { digest, [`${verb}_channels`]: [channel] })}>${t(verb)}</button>`}
  </li>`;
}
