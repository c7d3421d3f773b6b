/**
 * Choosing a chat's channels, and for a new chat its environment.
 *
 * @import { Channel } from "../types.js"
 */

import { call } from "../lib/api.js";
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
  tick: ["Tick to select several (Shift+Enter)", "여러 채널을 선택하려면 체크하세요 (Shift+Enter)"],
  all: ["Select all {n}", "{n}개 모두 선택"],
  matching: ["Select all {n} that match", "일치하는 {n}개 모두 선택"],
  tooMany: ["A chat can select at most {n} channels.", "한 대화에서는 채널을 {n}개까지 선택할 수 있습니다."],
  count: ["{n} selected", "{n}개 선택됨"],
  clear: ["Clear", "선택 해제"],
  use: ["Use {n} {n|channel|channels}", "채널 {n}개 사용"],
  fixed: ["A chat keeps its environment.", "대화의 환경은 바꿀 수 없습니다."],
});

const MOST = 1000;

/** Selects a chat's channels. @param {{session: import("../state/session.js").Session, chosen?: () => void, close: () => void}} props */
export function ChannelPicker({ session, chosen, close }) {
  const { chat } = session.state;
  const current = chat.channels.map((id) => ({ id, name: id === chat.channel ? chat.channel_name ?? id : id }));
  const target = (/** @type {Channel[]} */ some, /** @type {string} */ environment) => session.target(some, environment);
  return html`<${ChannelDialog} current=${current} environment=${chat.environment} environments=${session.workspace.state.me?.environments ?? []}
    chatId=${session.id} target=${target} chosen=${chosen} close=${close} />`;
}

/**
 * A click chooses one channel. Once a box is ticked, a click ticks another.
 * @param {{current: Channel[], environment: string, environments: string[], chatId?: string,
 *   target: (channels: Channel[], environment: string) => Promise<void>, chosen?: () => void, close: () => void}} props
 */
export function ChannelDialog({ current, environment: first, environments, chatId = "", target, chosen, close }) {
  const [search, setSearch] = useState("");
  const [environment, setEnvironment] = useState(first);
  const [active, setActive] = useState(0);
  const [entered, setEntered] = useState(/** @type {"choose" | "tick" | null} */ (null));
  const [refusal, setRefusal] = useState(/** @type {unknown} */ (null));
  const selection = current.length > 1 ? current : [];
  const [ticked, setTicked] = useState(new Map(selection.map((each) => [each.id, each])));
  const q = search.trim();
  const { data, error, fresh, again } = useReading("/v1/channels", { q, environment, limit: 100 }, q ? 120 : 0);
  /** @type {Channel[]} */
  const channels = data?.items ?? [];
  const unconnected = error instanceof Problem && error.code === "reconnect_required";

  const use = (/** @type {Channel[]} */ some) => target(some, environment).then(() => (close(), chosen?.()), setRefusal);
  const tick = (/** @type {Channel} */ channel) => setTicked((now) => ((now = new Map(now)).delete(channel.id) ? now : now.set(channel.id, channel)));
  const choose = (/** @type {Channel} */ channel) => (ticked.size ? tick(channel) : use([channel]));
  /** The list shows only the first matches, so all of them are read. */
  const tickAll = () =>
    call("GET", "/v1/channels", { query: { q, environment, limit: MOST } }).then(
      (/** @type {{items: Channel[]}} */ { items }) => setTicked((now) => new Map([...now, ...items.map((each) => /** @type {const} */ ([each.id, each]))])),
      setRefusal,
    );
  // Enter waits for the list that answers what was typed: a quick typist must not get another channel.
  useEffect(() => {
    if (!entered || !fresh) return;
    setEntered(null);
    if (!error && (channels[active] || q)) (entered === "tick" ? tick : choose)(channels[active] ?? { id: q, name: q });
  }, [entered, fresh]);
  const key = (/** @type {KeyboardEvent} */ event) => {
    if (composing(event)) return;
    if (event.key === "Enter") (event.preventDefault(), setEntered(event.shiftKey ? "tick" : "choose"));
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
      <div id="channels" role="listbox" aria-multiselectable="true" aria-label=${t("title")} hidden=${!channels.length}>
        ${channels.map((channel, at) => html`<div key=${channel.id} id="channel-${at}" class="option" role="option" aria-selected=${ticked.has(channel.id)} data-active=${at === active || null} ref=${at === active ? reveal : null} onClick=${() => choose(channel)}>
          <span class="picker-tick" title=${t("tick")} onClick=${(/** @type {Event} */ event) => (event.stopPropagation(), tick(channel))}><span>${icon("check")}</span></span>
          <span class="clip grow">${channel.name}</span>${!ticked.size && channel.id === current[0]?.id && icon("check")}<span class="muted">${channel.id}</span>
        </div>`)}
      </div>
      ${unconnected ? html`<div class="empty"><span class="tile" data-tone="accent">${icon("plug")}</span><p>${explain(error)}</p><${Connect} chatId=${chatId} environment=${environment} /></div>`
        : error ? html`<${Failure} error=${error} retry=${again} />` : !data ? html`<${Loading} />` : !channels.length && html`<p class="empty">${t(q ? "noMatch" : "none")}</p>`}
      ${data?.total > channels.length && html`<p class="empty">${t("more", { n: data.total - channels.length })}</p>`}
    </div>
    ${(ticked.size > 0 || data?.total > 1) && html`<div class="picker-foot picker-several">
      ${data?.total > 1 && html`<button class="button small" disabled=${!fresh || data.total > MOST} title=${data.total > MOST ? t("tooMany", { n: MOST }) : null} onClick=${tickAll}>${t(q ? "matching" : "all", { n: data.total })}</button>`}
      <span class="eyebrow grow clip" role="status">${ticked.size > MOST ? t("tooMany", { n: MOST }) : ticked.size > 0 && t("count", { n: ticked.size })}</span>
      ${ticked.size > 0 && html`<button class="button small quiet" onClick=${() => setTicked(new Map())}>${t("clear")}</button>
        <button class="button small primary" disabled=${ticked.size > MOST} onClick=${() => use([...ticked.values()])}>${t("use", { n: ticked.size })}</button>`}
    </div>`}
    <div class="picker-foot">
      <span class="eyebrow">${common("environment")}</span>
      ${environments.length > 1 && !chatId
        ? html`<${Tabs} label=${common("environment")} options=${environments.map((name) => [name, name])} value=${environment} choose=${(/** @type {string} */ name) => (setEnvironment(name), setActive(0), setTicked(new Map()))} />`
        : html`<${Environment} name=${environment} />${environments.length > 1 && html`<span class="eyebrow">${t("fixed")}</span>`}`}
    </div>
  <//>`;
}
