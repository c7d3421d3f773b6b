/**
 * A channel's history on a page of its own, with filters for the date, the person and the record.
 *
 * @import { Workspace } from "../state/workspace.js"
 * @typedef {Record<string, string | null>} Query
 */

import { route } from "../lib/api.js";
import { useReading } from "../lib/reading.js";
import { html, styles, typed } from "../lib/ui.js";
import { words } from "../lib/words.js";
import { useEffect, useState } from "../vendor/hooks.js";
import { Environment, Failure, Loading } from "../views/parts.js";
import { Entries, Limits } from "./entries.js";

styles(import.meta.url);

const t = words({
  title: ["History of {name}", "{name} 변경 기록"],
  record: ["Record's name or ID", "항목 이름 또는 ID"],
  user: ["Person's user name", "사용자 이름"],
  since: ["From", "시작일"],
  until: ["To", "종료일"],
  nothing: ["Nothing has been changed in this channel through Deskhand yet.", "이 채널에서 Deskhand로 반영한 변경이 아직 없습니다."],
  noMatch: ["No change matches these filters.", "조건에 맞는 변경이 없습니다."],
  older: ["Show older changes", "이전 기록 더 보기"],
});

/** The instant at which a day begins, in the user's own time zone. @param {string} day @param {number} later */
function midnight(day, later = 0) {
  const time = new Date(`${day}T00:00`);
  time.setDate(time.getDate() + later);
  return time.getFullYear() > 999 ? time.toISOString() : null;
}

/** @param {{channel: string, environment: string, workspace: Workspace, menu: import("../lib/ui.js").Children}} props */
export function HistoryPage({ channel, environment, workspace, menu }) {
  const [filters, setFilters] = useState({ record: "", user: "", since: "", until: "" });
  const listed = useReading("/v1/channels", { q: channel, environment }).data?.items;
  const name = listed?.find((/** @type {import("../types.js").Channel} */ each) => each.id === channel)?.name ?? channel;
  const title = t("title", { name });
  useEffect(() => void (document.title = `${title} · Deskhand`), [title]);
  const query = { environment, record: filters.record.trim(), user: filters.user.trim(), since: midnight(filters.since), until: midnight(filters.until, 1) };

  /** @param {keyof typeof filters} key @param {string} type */
  const field = (key, type) => html`<label>
    <span class="eyebrow">${t(key)}</span>
    <input class="field" type=${type} maxlength="200" max="9998-12-31" value=${filters[key]} onInput=${typed((text) => setFilters((now) => ({ ...now, [key]: text })))} />
  </label>`;
  const undo = (/** @type {string} */ id) => workspace.begin(channel, environment, `/undo ${id}`);
  return html`<main class="page">
    <header class="page-head">${menu}<h1 class="clip">${title}</h1><${Environment} name=${environment} /></header>
    <div class="page-body">
      <div class="column history-page">
        <${Limits} />
        <div class="history-filters" role="search">${field("record", "search")}${field("user", "search")}${field("since", "date")}${field("until", "date")}</div>
        <div class="card"><${Listed} channel=${channel} query=${query} undo=${undo} /></div>
      </div>
    </div>
  </main>`;
}

/** One page of entries, and on request the next. @param {{channel: string, query: Query, undo: (id: string) => void}} props */
function Listed({ channel, query, undo }) {
  const filtered = Boolean(query.record || query.user || query.since || query.until);
  const { data, error, fresh, again } = useReading(route`/v1/channels/${channel}/history`, query, filtered ? 200 : 0);
  const [extended, setExtended] = useState(null);
  if (!data) return error ? html`<${Failure} error=${error} retry=${again} />` : html`<${Loading} lines=${6} />`;
  if (!data.items.length) return html`<p class="empty" role="status">${t(filtered ? "noMatch" : "nothing")}</p>`;
  return html`<${Entries} entries=${data.items} record=${query.record ?? ""} undo=${undo} />
    ${data.next && fresh && (extended === data
      ? html`<${Listed} channel=${channel} query=${{ ...query, after: data.next }} undo=${undo} />`
      : html`<div class="history-foot"><button class="button quiet" onClick=${() => setExtended(data)}>${t("older")}</button></div>`)}`;
}
