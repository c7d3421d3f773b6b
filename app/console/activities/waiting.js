/** A run that waits for its turn at heavy work. Nothing is left of it afterwards. */

import { html, spinner } from "../lib/ui.js";
import { words } from "../lib/words.js";

const t = words({ waiting: ["Waiting for other jobs to finish…", "다른 작업이 끝나기를 기다리는 중…"] });

/** @param {import("../types.js").ActivityProps<{waiting: boolean}>} props */
export function Waiting({ content, session, last }) {
  return content.waiting && last && session.busy ? html`<p class="row eyebrow" role="status">${spinner()}${t("waiting")}</p>` : null;
}
