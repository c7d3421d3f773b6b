/** A run that was stopped or failed, and the way on from there. */

import { html, icon } from "../lib/ui.js";
import { common, words } from "../lib/words.js";
import { Connect, Notice } from "../views/parts.js";

const t = words({
  stopped: ["Stopped.", "중지했습니다."],
  waited: ["This waited for your account to be connected.", "계정 연결을 기다렸습니다."],
  failed: ["That did not finish.", "작업을 끝내지 못했습니다."],
});

/** @param {import("../types.js").ActivityProps<{status: string, code?: string, message?: string}>} props */
export function RunEnded({ content: { status, code, message = "" }, session, last }) {
  const open = last && !session.busy;
  const retry = open && session.retriable && html`<button class="button small" onClick=${() => session.retry()}>${icon("rotate-cw")}${common("retry")}</button>`;
  if (status !== "failed") return html`<${Notice} name="circle-minus" action=${retry}>${t("stopped")}<//>`;
  if (code === "reconnect_required") {
    // Connecting takes the run up again, so nothing more is left to press.
    if (!open) return html`<${Notice} name="plug">${t("waited")}<//>`;
    return html`<div role="alert"><${Notice} tone="warn" name="plug" action=${html`<${Connect} chatId=${session.id} />`}>${message}<//></div>`;
  }
  return html`<div role=${last ? "alert" : null}>
    <${Notice} tone="bad" name="circle-exclamation-point" action=${retry}><b>${t("failed")}</b> ${message}<//>
  </div>`;
}
