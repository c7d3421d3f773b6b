/** What `/history` found. */

import { Entries, Limits } from "../history/entries.js";
import { route } from "../lib/api.js";
import { html, icon } from "../lib/ui.js";
import { words } from "../lib/words.js";
import { Link } from "../views/parts.js";

const t = words({
  title: ["History", "변경 기록"],
  newest: ["The newest {n}", "최근 {n}건"],
  found: ["{n} change {n|set|sets}", "변경 {n}건"],
  page: ["Open the full history", "전체 기록 보기"],
});

/** @param {import("../types.js").ActivityProps<{items: import("../history/entries.js").Entry[], more: boolean, record: string | null}>} props */
export function HistoryActivity({ content: { items, more, record }, session }) {
  const { channel, channels, environment } = session.state.chat;
  return html`<article class="card" aria-label=${t("title")}>
    <div class="card-head">
      <span class="tile" data-tone="accent">${icon("clock")}</span>
      <div class="grow"><h2>${t("title")}</h2><div class="card-sub">${t(more ? "newest" : "found", { n: items.length })}</div></div>
      ${channels.length === 1 && html`<${Link} class="button small" workspace=${session.workspace} href=${route`/?history=${channel ?? ""}&environment=${environment}`}>${t("page")}<//>`}
    </div>
    <${Entries} entries=${items} record=${record ?? ""} several=${channels.length > 1} busy=${session.busy} undo=${(/** @type {string} */ id) => session.send(`/undo ${id}`)} />
    <div class="history-foot"><${Limits} /></div>
  </article>`;
}
