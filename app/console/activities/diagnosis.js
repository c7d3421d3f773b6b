/**
 * A channel's diagnosis: what is active, the findings by severity, and how its conversations ended.
 *
 * @import { ActivityProps, Diagnosis, Finding } from "../types.js"
 */

import { html, icon, styles } from "../lib/ui.js";
import { count, words } from "../lib/words.js";
import { useState } from "../vendor/hooks.js";
import { Environment, Notice } from "../views/parts.js";
import { FixAll, FixOne } from "./fixes.js";
import { RatesSection } from "./rates.js";

styles(import.meta.url);

const t = words({
  title: ["Diagnosis of {name}", "{name} 진단 결과"],
  channel: ["Channel {id}", "채널 {id}"],
  active: ["What is active", "사용 중인 항목"],
  of: ["of {n}", "/ {n}"],
  critical: ["Critical", "심각"],
  warning: ["Warnings", "경고"],
  info: ["Notes", "참고"],
  criticalCount: ["{n} critical", "심각 {n}"],
  warningCount: ["{n} {n|warning|warnings}", "경고 {n}"],
  infoCount: ["{n} {n|note|notes}", "참고 {n}"],
  healthy: ["No problems found", "발견된 문제가 없습니다"],
  incomplete: ["This diagnosis is incomplete, so there may be problems that it does not show.", "진단이 완전하지 않아, 여기에 나오지 않은 문제가 있을 수 있습니다."],
  unread: ["Could not read {name}: {reason}", "{name} 읽기 실패: {reason}"],
  skipped: ["Skipped {name}: {reason}", "{name} 검사 건너뜀: {reason}"],
  cut: ["Only part of {name} was read.", "{name} 목록은 일부만 읽었습니다."],
  evidence: ["Evidence", "근거"],
  fix: ["Suggested fix", "수정 제안"],
  more: ["Show {n} more", "{n}건 더 보기"],
});

const SEVERITIES = /** @type {const} */ ([
  { severity: "critical", tone: "bad", picture: "octagon-exclamation-point" },
  { severity: "warning", tone: "warn", picture: "triangle-exclamation-point" },
  { severity: "info", tone: "", picture: "info" },
]);

/** @param {ActivityProps<Diagnosis & {conversations?: import("./conversation-types.js").Rates}>} props */
export function DiagnosisActivity({ content: { name, channel, environment, resources, unread, skipped, findings, conversations }, session }) {
  const where = { place: { channel, name }, session };
  const groups = SEVERITIES.map((each) => ({ ...each, found: findings.filter(({ severity }) => severity === each.severity) })).filter((each) => each.found.length);
  const gaps = [
    ...unread.map((each) => t("unread", { name: each.resource, reason: each.reason })),
    ...resources.filter((each) => !each.complete).map((each) => t("cut", { name: each.name })),
    ...skipped.map((each) => t("skipped", { name: each.check, reason: each.reason })),
  ];
  return html`<article class="card diagnosis" aria-label=${t("title", { name })}>
    <div class="card-head">
      <span class="tile" data-tone="accent">${icon("stethoscope")}</span>
      <div class="grow"><h2>${t("title", { name })}</h2><div class="card-sub">${t("channel", { id: channel })}<${Environment} name=${environment} /></div></div>
      <div class="row">
        ${groups.map(({ severity, tone, found }) => html`<span class="badge" data-tone=${tone}>${t(`${severity}Count`, { n: found.length })}</span>`)}
        ${!groups.length && !gaps.length && html`<span class="badge" data-tone="good">${icon("check")}${t("healthy")}</span>`}
      </div>
    </div>
    ${gaps.length > 0 && html`<${Notice} tone="warn" name="triangle-exclamation-point"><b>${t("incomplete")}</b>${gaps.map((gap) => html`<p>${gap}</p>`)}<//>`}
    <h3 class="eyebrow">${t("active")}</h3>
    <ul class="in-use">
      ${resources.map((each) => html`<li>
        <span class="in-use-name clip">${each.name}</span>
        <span><b>${count(each.active)}</b> <span class="muted">${t("of", { n: each.total })}${!each.complete && "+"}</span></span>
        <span class="in-use-bar"><span style=${{ width: `${(100 * each.active) / (each.total || 1)}%` }}></span></span>
        <small class="clip muted" title=${each.examples.join("\n")}>${each.examples.join(", ")}</small>
      </li>`)}
    </ul>
    ${groups.map((group) => html`<${Findings} key=${group.severity} ...${group} where=${where} />`)}
    <${FixAll} findings=${findings} ...${where} />
    ${conversations && html`<${RatesSection} rates=${conversations} channel=${channel} session=${session} />`}
  </article>`;
}

/** @param {(typeof SEVERITIES)[number] & {found: Finding[], where: import("./fixes.js").Where}} props */
function Findings({ severity, tone, picture, found, where }) {
  const [shown, setShown] = useState(found.length > 8 ? 6 : 8);
  const more = Math.min(found.length - shown, 100);
  return html`<div class="findings" data-tone=${tone}>
    <h3 class="eyebrow">${t(severity)}</h3>
    ${found.slice(0, shown).map((finding) => html`<details key=${finding.id} class="finding">
      <summary>
        ${icon(picture)}
        <span class="grow">${finding.message}<small>${finding.advice}</small></span>
        <span class="chevron">${icon("chevron-right")}</span>
      </summary>
      <dl>
        <dt>${t("evidence")}</dt><dd>${finding.evidence} <code class="muted">${finding.check}</code></dd>
        ${finding.fix && html`<dt>${t("fix")}</dt><dd>${finding.fix.label}<${FixOne} finding=${finding} ...${where} /></dd>`}
      </dl>
    </details>`)}
    ${more > 0 && html`<button class="button small quiet" aria-expanded="false" onClick=${() => setShown(shown + more)}>${t("more", { n: more })}</button>`}
  </div>`;
}
