/**
 * Decides many unknown or quarantined rows at once: all of them, or all that have one reason.
 *
 * @import { ChangeSet } from "../types.js"
 * @import { Children } from "../lib/ui.js"
 */

import { route } from "../lib/api.js";
import { useReading } from "../lib/reading.js";
import { html, styles } from "../lib/ui.js";
import { words } from "../lib/words.js";
import { Dialog } from "../views/overlays.js";
import { Failure, Loading, Notice } from "../views/parts.js";

styles(import.meta.url);

const t = words({
  unknown: ["Decide the unknown rows", "확인이 필요한 행 한꺼번에 결정"],
  quarantined: ["Decide the quarantined rows", "보류된 행 한꺼번에 결정"],
  unknownHint: ["These may or may not have been written. Look in the channel first: sending them again could make duplicates.", "반영되었을 수도, 아닐 수도 있습니다. 다시 보내면 중복될 수 있으니 먼저 채널을 확인하세요."],
  quarantinedHint: ["Rows that you include are checked again. Those that still have a fault stay quarantined.", "포함한 행은 다시 검사합니다. 문제가 남아 있는 행은 계속 보류됩니다."],
  all: ["All {n} {n|row|rows}", "전체 {n}개 행"],
  rows: ["{n} {n|row|rows}", "{n}개 행"],
  skip: ["Leave out", "제외하기"],
  include: ["Include", "포함하기"],
  done: ["They are there", "반영되어 있음"],
  resend: ["Send again", "다시 보내기"],
});
const DECISIONS = /** @type {const} */ ({ unknown: ["skip", "resend", "done"], quarantined: ["skip", "include"] });

/** @typedef {{status: "unknown" | "quarantined", changeSet: ChangeSet, act: import("./card.js").Act, acting: boolean}} Props */

/** It stays open while rows remain, and their reasons are read again after each decision. @param {Props & {refused: Children, close: () => void}} props */
export function TogetherDialog({ refused, close, ...props }) {
  const { status, changeSet } = props;
  return html`<${Dialog} title=${t(status)} close=${close}>
    <div class="dialog-body" tabindex="0">
      ${refused}
      <${Notice}>${t(`${status}Hint`)}<//>
      <${Groups} key=${changeSet.digest + changeSet.counts[status]} ...${props} />
    </div>
  <//>`;
}

/** @param {Props} props */
function Groups({ status, changeSet: { id, digest, counts }, act, acting }) {
  const { data, error, again } = useReading(route`/v1/changes/${id}/reasons`, { status });
  /** @type {{id: string, reason: string, count: number}[]} */
  const reasons = data?.items ?? [];

  /** @param {Children} title @param {string} [reason] */
  const group = (title, reason) => html`<li>
    <span class="grow">${title}</span>
    ${DECISIONS[status].map((decision) => {
      const send = () => (status === "unknown" ? act("decide", { decision, all: true, reason }) : act("revise", { digest, quarantined: { decision, reason } }));
      return html`<button class="button small" disabled=${acting} onClick=${send}>${t(decision)}</button>`;
    })}
  </li>`;

  if (error) return html`<${Failure} error=${error} retry=${again} />`;
  if (!data) return html`<${Loading} />`;
  return html`<ul class="together">
    ${reasons.length > 1 && group(html`<b>${t("all", { n: counts[status] })}</b>`)}
    ${reasons.map((each) => group(html`<b>${t("rows", { n: each.count })}</b><small>${each.reason}</small>`, each.id))}
  </ul>`;
}
