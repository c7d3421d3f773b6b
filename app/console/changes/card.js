/**
 * A change set: where it writes, what it would change or has changed, and what can be done about it.
 *
 * @import { ChangeSet } from "../types.js"
 * @typedef {object} Host The page that shows the card.
 * @property {boolean} busy Whether a run holds the chat.
 * @property {(changeSet: ChangeSet) => void} changed
 * @property {() => void} reload
 * @typedef {(verb: string, body?: object) => Promise<boolean>} Act
 */

import { call, inLanguage, route } from "../lib/api.js";
import { explain } from "../lib/problems.js";
import { html, icon, spinner, styles, typed } from "../lib/ui.js";
import { common, count, moment, words } from "../lib/words.js";
import { useEffect, useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
import { Dialog } from "../views/overlays.js";
import { Connect, Environment, IconButton, Notice, Tabs } from "../views/parts.js";
import { Channels } from "./channels.js";
import { ItemDialog } from "./item.js";
import { Revised } from "./revised.js";
import { LOOKS, named, planned, Progress, STATUSES } from "./statuses.js";
import { Summary } from "./summary.js";
import { ItemTable } from "./table.js";
import { TogetherDialog } from "./together.js";

styles(import.meta.url);

const t = words({
  proposed: ["Waiting for approval", "승인 대기"],
  applying: ["Applying", "적용 중"],
  applied: ["Applied", "적용 완료"],
  partial: ["Partly applied", "일부만 적용"],
  stopped: ["Stopped", "중지됨"],
  waiting: ["Waiting", "대기 중"],
  undone: ["Undone", "되돌림"],
  takenBack: ["An undo has taken back {n} of the {done} that {done|was|were} written.", "반영한 {done}건 중 {n}건을 되돌렸습니다."],
  together: ["Decide together", "한꺼번에 결정"],
  lookFirst: ["Look at what changed before you approve.", "달라진 내용을 확인한 뒤 승인할 수 있습니다."],
  rejected: ["Rejected", "거절됨"],
  expired: ["Expired", "만료됨"],
  label: ["Change set: {title}", "변경 사항: {title}"],
  all: ["All", "전체"],
  filter: ["Filter by status", "상태로 거르기"],
  search: ["Search the rows", "행 검색"],
  channels: ["{n} {n|channel|channels}", "채널 {n}곳"],
  only: ["Only: {what}", "표시 중: {what}"],
  showAll: ["Show all rows", "모든 행 보기"],
  expand: ["Open in a larger view", "크게 보기"],
  show: ["Show {n} {n|row|rows}", "{n}개 행 보기"],
  quarantined: ["{n} {n|row needs|rows need} a correction, and will be left out until then.", "{n}개 행은 수정이 필요하며, 고치기 전에는 적용되지 않습니다."],
  unknown: ["{n} {n|request|requests} got no clear answer. Check the channel, then decide.", "{n}건은 결과를 알 수 없습니다. 채널을 확인한 뒤 결정하세요."],
  review: ["Review", "살펴보기"],
  approve: ["Approve {n} {n|change|changes}", "{n}건 승인"],
  reject: ["Reject", "거절"],
  resume: ["Resume", "이어서 적용"],
  retryFailed: ["Retry {n} failed", "실패한 {n}건 재시도"],
  undo: ["Undo", "되돌리기"],
  report: ["Report", "보고서"],
  expires: ["Expires {time}", "{time} 만료"],
  second: ["Another person must approve this.", "다른 사람의 승인이 필요합니다."],
  notYours: ["Your role cannot approve changes.", "변경을 승인할 권한이 없습니다."],
  nothing: ["There is nothing to apply.", "적용할 변경이 없습니다."],
  untouched: ["Nothing was written.", "아무것도 바뀌지 않았습니다."],
  approvedBy: ["Approved by {user}", "승인: {user}"],
});

const TONES = { proposed: "accent", applying: "accent", applied: "good", partial: "warn", undone: "", rejected: "", expired: "" };
/** So few rows are read more quickly than a summary of them, and need no search. */
const FEW = 5;
const TYPING_PAUSE = 250;

/** @param {{changeSet: ChangeSet, host: Host}} props */
export function ChangeCard({ changeSet, host }) {
  const { id, status, title, counts, pause, waiting, can, digest, revision, parts = [] } = changeSet;
  const [chosen, setFilter] = useState("");
  const [unfolded, setUnfolded] = useState(["proposed", "applying", "partial"].includes(status));
  const [narrowed, setNarrowed] = useState(/** @type {{group?: string, channel?: string, label: string} | null} */ (null));
  const [typing, setTyping] = useState("");
  const [q, setQ] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setQ(typing.trim()), TYPING_PAUSE);
    return () => clearTimeout(timer);
  }, [typing]);
  // A group is of one proposal. After a revision it may have other members, and so another ID.
  useLayoutEffect(() => void (narrowed?.group && setNarrowed(null)), [digest, status]);
  const [large, setLarge] = useState(false);
  const [item, setItem] = useState(/** @type {{item: import("../types.js").Item, digest: string} | null} */ (null));
  const [together, setTogether] = useState(/** @type {"unknown" | "quarantined" | null} */ (null));
  const [seen, setSeen] = useState({ digest, revision });
  // Rows that this chat's run adds come in before the user's eyes. Any other change must be pointed out.
  const growing = host.busy && revision === seen.revision;
  useLayoutEffect(() => void (growing && digest !== seen.digest && setSeen({ digest, revision })));
  const [acting, setActing] = useState("");
  const [refusal, setRefusal] = useState(/** @type {unknown} */ (null));
  const card = useRef(/** @type {HTMLElement | null} */ (null));
  const revised = status === "proposed" && digest !== seen.digest && !growing;
  const deciding = together && (together === "unknown" ? can.decide : can.revise) && counts[together] > 0 ? together : null;
  useLayoutEffect(() => void (deciding || setTogether(null)), [deciding]);
  const total = STATUSES.reduce((sum, each) => sum + counts[each], 0);
  // "Sending" comes and goes twice a second, which would shake the tabs.
  const present = STATUSES.filter((each) => counts[each] > 0 && each !== "sending");
  const filter = present.find((each) => each === chosen) ?? "";
  const query = { status: filter, q, group: narrowed?.group ?? "", channel: narrowed?.channel ?? "" };
  const narrow = (/** @type {typeof narrowed} */ next) => (setNarrowed(next), setFilter(""), setUnfolded(true));
  const grouping = { changeSet, act, held: acting !== "" || host.busy };

  /** @type {Act} */
  async function act(verb, body) {
    setActing(verb);
    setRefusal(null);
    // The button is about to go, and the focus must not go with it.
    if (!large && !item && !deciding && !document.activeElement?.hasAttribute("aria-disabled")) card.current?.focus({ preventScroll: true });
    try {
      const next = await call("POST", route`/v1/changes/${id}/${verb}`, { body });
      if (verb === "revise" && !revised) setSeen({ digest: next.digest, revision: next.revision });
      host.changed(next);
      if (verb === "undo") setLarge(false);
      return true;
    } catch (error) {
      setRefusal(error);
      host.reload();
      return false;
    } finally {
      setActing("");
    }
  }

  /** @param {"unknown" | "quarantined"} wanted @param {boolean} allowed */
  const look = (wanted, allowed) => html`<div class="row">
    ${filter !== wanted && html`<button class="button small" onClick=${() => (setFilter(wanted), setUnfolded(true))}>${t("review")}</button>`}
    ${allowed && counts[wanted] > 1 && html`<button class="button small" onClick=${() => (setRefusal(null), setTogether(wanted))}>${t("together")}</button>`}
  </div>`;
  const refused = Boolean(refusal) && html`<div role="alert"><${Notice} tone="bad" name="circle-exclamation-point">${explain(refusal)}<//></div>`;
  const tabs = [["", html`${t("all")}<span class="muted">${count(total)}</span>`], ...present.map((each) => [each, html`<span class="dot" data-tone=${LOOKS[each][0]}></span>${named(each)}<span class="muted">${count(counts[each])}</span>`])];

  const whole = (/** @type {boolean} */ enlarged) => html`
    <div class="card-head">
      <span class="tile" data-tone=${TONES[status]}>${icon(changeSet.kind === "undo" ? "undo-2" : "git-compare-arrows")}</span>
      <div class="grow">
        <h2>${title}</h2>
        <div class="card-sub">${icon("arrow-right")}${parts.length ? html`<b>${t("channels", { n: parts.length })}</b>` : html`<b>${changeSet.channel_name}</b>${changeSet.channel}`}<${Environment} name=${changeSet.environment} /></div>
      </div>
      <span class="badge" data-tone=${TONES[status]} role="status">${status === "applying" ? spinner() : html`<span class="dot"></span>`}${t(waiting ? "waiting" : status === "partial" && pause?.code === "stopped" ? "stopped" : status)}</span>
      ${enlarged && html`<${IconButton} name="x" label=${common("close")} onClick=${() => setLarge(false)} />`}
    </div>
    <div class="change-notes">
      ${["applying", "partial"].includes(status) && html`<${Progress} counts=${counts} />`}
      ${revised && enlarged === large && html`<${Revised} key=${digest} changeSet=${changeSet} since=${seen.digest} seen=${() => (setSeen({ digest, revision }), setRefusal(null), large || card.current?.focus({ preventScroll: true }))} />`}
      ${waiting && html`<${Notice} name="clock">${waiting.detail}<//>`}
      ${changeSet.undone > 0 && html`<${Notice} name="undo-2">${t("takenBack", { n: changeSet.undone, done: counts.done })}<//>`}
      ${pause && pause.code !== "stopped" && html`<${Notice} tone="warn" name="circle-exclamation-point" action=${pause.code === "reconnect_required" && changeSet.chat_id && html`<${Connect} chatId=${changeSet.chat_id} />`}>${pause.detail}<//>`}
      ${counts.unknown > 0 && status !== "applying" && html`<${Notice} tone="warn" name="circle-question-mark" action=${look("unknown", can.decide)}>${t("unknown", { n: counts.unknown })}<//>`}
      ${status === "proposed" && counts.quarantined > 0 && html`<${Notice} tone="warn" name="triangle-exclamation-point" action=${look("quarantined", can.revise)}>${t("quarantined", { n: counts.quarantined })}<//>`}
      ${status === "proposed" && changeSet.warnings.length > 0 && html`<${Notice}>${changeSet.warnings.map((warning) => html`<p>${warning}</p>`)}<//>`}
      ${parts.length > 0 && enlarged === large && html`<${Channels} ...${grouping} opened=${query.channel} open=${(/** @type {import("../types.js").Part | null} */ part) => narrow(part && { channel: part.channel, label: part.channel_name })} />`}
      ${status === "proposed" && counts.pending + counts.skipped > FEW && enlarged === large && html`<${Summary} ...${grouping} opened=${query.group} open=${(/** @type {import("./summary.js").Group | null} */ group) => narrow(group && { group: group.id, label: group.text })} />`}
      ${!item && !deciding && refused}
    </div>
    ${unfolded || enlarged
      ? html`<div class="change-filter">
            <${Tabs} label=${t("filter")} options=${tabs} value=${filter} choose=${setFilter} />
            ${total > FEW && html`<label class="change-search">${icon("search")}<input type="search" maxlength="200" aria-label=${t("search")} placeholder=${t("search")} value=${typing} onInput=${typed(setTyping)} /></label>`}
            ${!enlarged && html`<${IconButton} small name="maximize-2" label=${t("expand")} onClick=${() => setLarge(true)} />`}
          </div>
          ${narrowed && html`<div class="change-narrowed"><span class="clip">${t("only", { what: narrowed.label })}</span><button class="button small quiet" onClick=${() => (setNarrowed(null), large || card.current?.focus({ preventScroll: true }))}>${icon("x")}${t("showAll")}</button></div>`}
          <${ItemTable} key=${JSON.stringify(query)} changeSet=${changeSet} query=${query} known=${q || narrowed ? null : filter ? counts[filter] : total} open=${(/** @type {import("../types.js").Item} */ opened) => (setRefusal(null), setItem({ item: opened, digest: changeSet.digest }))} />`
      : html`<button class="change-unfold" aria-expanded="false" onClick=${() => setUnfolded(true)}><span class="chevron">${icon("chevron-right")}</span>${t("show", { n: total })}</button>`}
    <${Decisions} ...${{ changeSet, host, act, acting, revised }} />`;

  return html`<article id="change-${id}" class="card change" ref=${card} tabindex="-1" aria-label=${t("label", { title })}>
    ${whole(false)}
    ${large && html`<${Dialog} bare kind="full" title=${title} close=${() => setLarge(false)}>${whole(true)}<//>`}
    ${item && html`<${ItemDialog} ...${item} changeSet=${changeSet} act=${act} acting=${acting !== ""} refused=${refused} close=${() => setItem(null)} />`}
    ${deciding && html`<${TogetherDialog} status=${deciding} changeSet=${changeSet} act=${act} acting=${acting !== ""} refused=${refused} close=${() => setTogether(null)} />`}
  </article>`;
}

/** @param {{changeSet: ChangeSet, host: Host, act: Act, acting: string, revised: boolean}} props */
function Decisions({ changeSet, host, act, acting, revised }) {
  const { id, status, can, counts, actions, digest, approver } = changeSet;
  const proposed = status === "proposed";
  const why = status === "rejected" || status === "expired" ? t("untouched")
    : !proposed ? approver && t("approvedBy", { user: approver })
    : !counts.pending ? t("nothing")
    : can.approve && revised ? t("lookFirst")
    : can.approve ? t("expires", { time: moment(changeSet.expires_at) })
    : t(changeSet.needs_second_approver ? "second" : "notYours");

  /** @param {string} verb @param {string} label @param {{body?: object, kind?: string, held?: boolean, name?: import("../lib/ui.js").IconName}} options */
  const button = (verb, label, { body, kind = "", held = host.busy, name } = {}) =>
    html`<button key=${label} class="button ${kind}" disabled=${acting !== "" || held} onClick=${() => act(verb, body)}>${acting === verb ? spinner() : name && icon(name)}${label}</button>`;

  return html`<div class="change-foot">
    <div class="change-sum">
      ${proposed && planned(actions).map(([tone, text]) => html`<b data-tone=${tone}>${text}</b>`)}
      <span>${why}</span>
    </div>
    ${status !== "applying" && html`<a key="report" class="button quiet" download href=${inLanguage(route`/v1/changes/${id}/report.xlsx`)}>${icon("download")}${t("report")}</a>`}
    ${can.stop && button("stop", common("stop"), { name: "square", held: false })}
    ${can.undo && button("undo", t("undo"), { name: "undo-2" })}
    ${can.retry && button("resume", t("retryFailed", { n: counts.failed }), { body: { retry_failed: true }, name: "rotate-cw" })}
    ${can.send_rest && button("resume", t("resume"), { body: {}, kind: "primary", name: "play" })}
    ${can.reject && button("reject", t("reject"))}
    ${can.approve && button("approve", t("approve", { n: counts.pending }), { body: { digest }, held: host.busy || revised, kind: "primary", name: "check" })}
  </div>`;
}
