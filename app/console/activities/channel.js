/** Marks the place where a chat's channel changed. */

import { html, styles } from "../lib/ui.js";
import { words } from "../lib/words.js";

styles(import.meta.url);

const t = words({ now: ["Now working on", "작업 채널"] });

/** @param {import("../types.js").ActivityProps<{id: string, name: string, environment: string}>} props */
export function ChannelActivity({ content: { id, name, environment } }) {
  return html`<p class="channel-mark"><span>${t("now")} <b>${name}</b> · ${id} · ${environment}</span></p>`;
}
