/** A change set on a page of its own, for a second approver, who cannot see the chat that it came from. */

import { route } from "../lib/api.js";
import { useReading } from "../lib/reading.js";
import { html, styles } from "../lib/ui.js";
import { moment, words } from "../lib/words.js";
import { useEffect, useState } from "../vendor/hooks.js";
import { Environment, Failure, Loading } from "../views/parts.js";
import { ChangeCard } from "./card.js";

styles(import.meta.url);

const t = words({
  title: ["Review changes", "변경 검토"],
  from: ["Proposed by {user}, {time}", "{user} 님이 {time}에 제안했습니다"],
  gone: ["These changes could not be opened", "변경 사항을 열지 못했습니다"],
});

/** @param {{id: string, workspace: import("../state/workspace.js").Workspace, menu: import("../lib/ui.js").Children}} props */
export function Review({ id, workspace, menu }) {
  const { data, error, again } = useReading(route`/v1/changes/${id}`);
  const [changeSet, setChangeSet] = useState(/** @type {import("../types.js").ChangeSet | null} */ (null));
  useEffect(() => void (data && setChangeSet(data)), [data]);
  useEffect(() => void (document.title = `${t("title")} · Deskhand`), []);
  useEffect(() => {
    const shown = () => document.hidden || again();
    document.addEventListener("visibilitychange", shown);
    return () => document.removeEventListener("visibilitychange", shown);
  });
  // The stream belongs to the proposer's chat, so progress is polled.
  useEffect(() => {
    if (changeSet?.status !== "applying" && changeSet?.status !== "proposed") return;
    const timer = setTimeout(again, changeSet.status === "proposed" ? 10_000 : changeSet.waiting ? 2500 : 700);
    return () => clearTimeout(timer);
  }, [changeSet, error]);

  /** @type {import("./card.js").Host} */
  const host = {
    busy: false,
    reload: again,
    changed(next) {
      if (next.id === id) (setChangeSet(next), again());
      else workspace.go(route`/?change=${next.id}`);
      workspace.refresh();
    },
  };
  return html`<main class="page">
    <header class="page-head">${menu}<h1>${t("title")}</h1>${changeSet && html`<${Environment} name=${changeSet.environment} />`}</header>
    <div class="page-body">
      <div class="column review">
        ${changeSet
          ? html`<p class="muted">${t("from", { user: changeSet.proposer, time: moment(changeSet.created_at) })}</p><${ChangeCard} changeSet=${changeSet} host=${host} />`
          : error ? html`<${Failure} title=${t("gone")} error=${error} retry=${again} />` : html`<${Loading} lines=${6} />`}
      </div>
    </div>
  </main>`;
}
