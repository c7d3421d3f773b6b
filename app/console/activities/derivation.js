/**
 * A job in which a model answers for each row: what it will cost, how far it is, and how it ended.
 *
 * @typedef {Record<"total" | "done" | "reused" | "failed" | "estimate" | "budget" | "tokens", number>} Figures
 */

import { html, icon, spinner, styles } from "../lib/ui.js";
import { words } from "../lib/words.js";

styles(import.meta.url);

const t = words({
  running: ["The model is reading the rows", "모델이 행을 읽고 있습니다"],
  done: ["The model has read the rows", "모델이 행을 모두 읽었습니다"],
  stopped: ["Stopped before the last row", "끝까지 읽기 전에 멈췄습니다"],
  progress: ["{done} of {n} {n|row|rows}", "{n}행 중 {done}행"],
  estimate: ["About {n} tokens expected", "예상 약 {n} 토큰"],
  tokens: ["{n} used", "{n} 토큰 사용"],
  reused: ["{n} answered earlier, at no cost now", "{n}행은 이전 결과 재사용"],
  failed: ["{n} without an answer", "답을 얻지 못한 행 {n}개"],
  over: ["Only {n} tokens are left in the budget, so this may pause. No answer will be lost.", "남은 예산이 {n} 토큰이라 도중에 멈출 수 있습니다. 그때까지의 결과는 저장됩니다."],
  kept: ["The answers so far are kept, and are not paid for again.", "지금까지의 결과는 저장되어 있어 다시 비용이 들지 않습니다."],
  resume: ["Continue", "이어서 하기"],
  goOn: ["Continue the stopped job.", "멈춘 작업을 이어서 해 주세요."],
});

/** @param {import("../types.js").ActivityProps<Figures & {title: string, status: "running" | "done" | "stopped", detail: string}>} props */
export function Derivation({ content: { title, total, done, reused, failed, estimate, budget, tokens, detail, ...content }, session }) {
  // A server that crashed could not say that the job had stopped.
  const status = content.status === "running" && !session.busy ? "stopped" : content.status;
  const progress = t("progress", { done, n: total });
  const facts = [estimate > 0 && t("estimate", { n: estimate }), tokens > 0 && t("tokens", { n: tokens }), reused > 0 && t("reused", { n: reused })];
  return html`<article class="card derivation" aria-label=${t(status)}>
    <div class="card-head">
      <span class="tile" data-tone=${status === "stopped" ? "warn" : "accent"}>${status === "running" ? spinner() : icon("file-spreadsheet")}</span>
      <div class="grow"><h2>${t(status)}</h2><div class="card-sub">${title}</div></div>
      ${failed > 0 && html`<span class="badge" data-tone="warn">${t("failed", { n: failed })}</span>`}
    </div>
    <div class="derivation-body">
      <progress aria-label=${progress} max=${total} value=${done + failed}></progress>
      <p role="status"><b>${progress}</b><span class="muted">${facts.filter(Boolean).join(" · ")}</span></p>
      ${status === "running" && estimate > budget && html`<p>${t("over", { n: budget })}</p>`}
      ${status === "stopped" && html`<p>
        <span class="grow">${detail} ${t("kept")}</span>
        <button class="button" disabled=${session.busy} onClick=${() => session.send(t("goOn"))}>${t("resume")}</button>
      </p>`}
    </div>
  </article>`;
}
