/** A run that was stopped or failed, and the way on from there. */

import { inWords } from "../lib/problems.js";
import { html, icon } from "../lib/ui.js";
import { common, words } from "../lib/words.js";
import { Connect, Notice } from "../views/parts.js";

const t = words({
  stopped: ["Stopped.", "중지했습니다."],
  failed: ["That did not finish.", "작업을 끝내지 못했습니다."],
});

/** @param {import("../types.js").ActivityProps<{status: string, code?: string, message?: string}>} props */
export function RunEnded({ content: { status, code, message = "" }, session, last }) {
  const open = last && !session.busy;
  const retry = open && session.retriable && html`<button class="button small" onClick=${() => session.retry()}>${icon("rotate-cw")}${common("retry")}</button>`;
  if (status !== "failed") return html`<${Notice} name="circle-minus" action=${retry}>${t("stopped")}<//>`;
  const connect = open && code === "reconnect_required" && html`<${Connect} chatId=${session.id} />`;
  return html`<div role=${last ? "alert" : null}>
    <${Notice} tone="bad" name="circle-exclamation-point" action=${[connect, retry]}><b>${t("failed")}</b> ${inWords(code, message)}<//>
  </div>`;
}
