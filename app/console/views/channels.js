/** Choosing a chat's channel, and for a new chat its environment. */

import { explain, Problem } from "../lib/problems.js";
import { useReading } from "../lib/reading.js";
import { composing, html, icon, styles, typed } from "../lib/ui.js";
import { common, words } from "../lib/words.js";
import { useEffect, useState } from "../vendor/hooks.js";
import { Dialog } from "./overlays.js";
import { arrowed, Connect, Environment, Failure, Loading, Notice, reveal, Tabs } from "./parts.js";

styles(import.meta.url);

const t = words({
  title: ["Choose a channel", "채널 선택"],
  search: ["Search channels by name or ID", "이름이나 ID로 채널 검색"],
  none: ["No channel is listed. Type a channel's ID.", "목록에 채널이 없습니다. 채널 ID를 입력하세요."],
  noMatch: ["No listed channel matches. Press Enter to try this as an ID.", "일치하는 채널이 없습니다. Enter를 누르면 입력한 값을 ID로 사용합니다."],
  more: ["{n} more. Type to narrow the list.", "{n}개가 더 있습니다. 검색어로 좁혀 보세요."],
  fixed: ["A chat keeps its environment.", "대화의 환경은 바꿀 수 없습니다."],
});

/** @param {{session: import("../state/session.js").Session, chosen?: () => void, close: () => void}} props */
export function ChannelPicker({ session, chosen, close }) {
  const [search, setSearch] = useState("");
  const [environment, setEnvironment] = useState(session.state.chat.environment);
  const [active, setActive] = useState(0);
  const [entered, setEntered] = useState(false);
  const [refusal, setRefusal] = useState(/** @type {unknown} */ (null));
  const q = search.trim();
  const { data, error, fresh, again } = useReading("/v1/channels", { q, environment, limit: 100 }, q ? 120 : 0);
  /** @type {import("../types.js").Channel[]} */
  const channels = data?.items ?? [];
  const environments = session.workspace.state.me?.environments ?? [];
  const unconnected = error instanceof Problem && error.code === "reconnect_required";

  const choose = (/** @type {import("../types.js").Channel} */ channel) => session.target(channel, environment).then(() => (close(), chosen?.()), setRefusal);
  // Enter waits for the list that answers what was typed: a quick typist must not get another channel.
  useEffect(() => {
    if (!entered || !fresh) return;
    setEntered(false);
    if (!error && (channels[active] || q)) choose(channels[active] ?? { id: q, name: q });
  }, [entered, fresh]);
  const key = (/** @type {KeyboardEvent} */ event) => {
    if (composing(event)) return;
    if (event.key === "Enter") (event.preventDefault(), setEntered(true));
    setActive(arrowed(event, active, channels.length) ?? active);
  };

  return html`<${Dialog} bare kind="picker" title=${t("title")} close=${close}>
    <label class="picker-search">
      ${icon("search")}
      <input class="grow" role="combobox" maxlength="200" autocomplete="off" aria-label=${t("search")} placeholder=${t("search")}
        aria-expanded=${channels.length > 0} aria-controls="channels" aria-activedescendant=${channels[active] && `channel-${active}`}
        value=${search} onKeyDown=${key} onInput=${typed((text) => (setSearch(text), setActive(0), setRefusal(null)))} />
    </label>
    <div class="picker-list">
      ${Boolean(refusal) && html`<div role="alert"><${Notice} tone="bad" name="circle-exclamation-point">${explain(refusal)}<//></div>`}
      <div id="channels" role="listbox" aria-label=${t("title")} hidden=${!channels.length}>
        ${channels.map((channel, at) => html`<div key=${channel.id} id="channel-${at}" class="option" role="option" aria-selected=${at === active} ref=${at === active ? reveal : null} onClick=${() => choose(channel)}>
          ${icon(channel.id === session.state.chat.channel ? "check" : "hash")}<span class="clip grow">${channel.name}</span><span class="muted">${channel.id}</span>
        </div>`)}
      </div>
      ${unconnected ? html`<div class="empty"><span class="tile" data-tone="accent">${icon("plug")}</span><p>${explain(error)}</p><${Connect} chatId=${session.id} environment=${environment} /></div>`
        : error ? html`<${Failure} error=${error} retry=${again} />` : !data ? html`<${Loading} />` : !channels.length && html`<p class="empty">${t(q ? "noMatch" : "none")}</p>`}
      ${data?.total > channels.length && html`<p class="empty">${t("more", { n: data.total - channels.length })}</p>`}
    </div>
    <div class="picker-foot">
      <span class="eyebrow">${common("environment")}</span>
      ${environments.length > 1 && !session.id
        ? html`<${Tabs} label=${common("environment")} options=${environments.map((name) => [name, name])} value=${environment} choose=${(/** @type {string} */ name) => (setEnvironment(name), setActive(0))} />`
        : html`<${Environment} name=${environment} />${environments.length > 1 && html`<span class="eyebrow">${t("fixed")}</span>`}`}
    </div>
  <//>`;
}
