/**
 * Marks where a chat took several channels, and asks the user to confirm those that the model suggests.
 *
 * @import { ActivityProps, Channel } from "../types.js"
 */

import { html, icon, styles } from "../lib/ui.js";
import { words } from "../lib/words.js";

styles(import.meta.url);

const t = words({
  now: ["Now working on", "작업 채널"],
  channels: ["{n} channels", "{n}개"],
  more: ["and {n} more", "외 {n}개"],
  title: ["Work on {n|this channel|these channels}?", "이 채널에서 작업할까요?"],
  why: ["You did not name {n|it|them} yourself. Selecting changes nothing in a channel.", "직접 지정하지 않은 채널입니다. 선택만으로는 아무것도 바뀌지 않습니다."],
  list: ["Suggested channels", "제안된 채널"],
  select: ["Select {n} {n|channel|channels}", "채널 {n}개 선택"],
  selected: ["Selected", "선택됨"],
});

/** @param {ActivityProps<{channels: Channel[], ids: string[]}>} props */
export function SelectionActivity({ content: { channels, ids } }) {
  const total = ids.length;
  const rest = total > channels.length ? ` ${t("more", { n: total - channels.length })}` : "";
  return html`<p class="channel-mark"><span>${t("now")} <b>${t("channels", { n: total })}</b> · ${channels.map((each) => each.name).join(", ")}${rest}</span></p>`;
}

/** @param {ActivityProps<{channels: Channel[], command: string}>} props */
export function SuggestionActivity({ content: { channels, command }, session }) {
  const n = channels.length;
  const now = new Set(session.state.chat.channels);
  const selected = now.size === n && channels.every((each) => now.has(each.id));
  return html`<article class="card suggestion" aria-label=${t("list")}>
    <div class="card-head">
      <span class="tile" data-tone="accent">${icon("hash")}</span>
      <div class="grow"><h2>${t("title", { n })}</h2><div class="card-sub">${t("why", { n })}</div></div>
      ${selected
        ? html`<span class="badge" data-tone="good">${icon("check")}${t("selected")}</span>`
        : html`<button class="button primary" disabled=${session.busy} onClick=${() => session.send(command)}>${t("select", { n })}</button>`}
    </div>
    <ul tabindex="0" aria-label=${t("list")}>${channels.map(({ id, name }) => html`<li key=${id}><span class="clip">${name}</span><span class="muted">${id !== name && id}</span></li>`)}</ul>
  </article>`;
}
