/**
 * The list of chats, the change sets that wait for this user, and the settings.
 *
 * @import { Chat } from "../types.js"
 * @import { Workspace } from "../state/workspace.js"
 */

import { route } from "../lib/api.js";
import { composing, html, icon, logo, spinner, styles, typed } from "../lib/ui.js";
import { common, words } from "../lib/words.js";
import { useState } from "../vendor/hooks.js";
import { Dialog, Popover } from "./overlays.js";
import { Link, Loading, Notice } from "./parts.js";
import { Settings } from "./settings.js";

styles(import.meta.url);

const t = words({
  chats: ["Chats", "대화 목록"],
  inChannels: ["{n} {n|channel|channels}", "채널 {n}곳"],
  schedules: ["Schedules", "예약"],
  search: ["Search chats", "대화 검색"],
  approvals: ["Waiting for your approval", "내 승인을 기다리는 변경"],
  today: ["Today", "오늘"],
  yesterday: ["Yesterday", "어제"],
  week: ["Previous 7 days", "지난 7일"],
  older: ["Older", "이전"],
  none: ["Your chats will appear here.", "대화가 여기에 표시됩니다."],
  noMatch: ["No chat matches.", "일치하는 대화가 없습니다."],
  more: ["Show more", "더 보기"],
  running: ["Running", "진행 중"],
  waiting: ["Waiting for approval", "승인 대기"],
  unread: ["Unread", "읽지 않음"],
  options: ["Options for {title}", "{title} 옵션"],
  rename: ["Rename", "이름 바꾸기"],
  title: ["Chat title", "대화 제목"],
  delete: ["Delete", "삭제"],
  deleteTitle: ["Delete this chat?", "이 대화를 삭제할까요?"],
  deleteBody: [
    "The messages and files of “{title}” will be gone for good. Changes that it applied stay in the channel.",
    "‘{title}’의 메시지와 파일이 영구히 삭제됩니다. 이미 적용한 변경은 채널에 그대로 남습니다.",
  ],
  offline: ["This list may be out of date. Trying again…", "목록이 최신이 아닐 수 있습니다. 다시 연결하는 중…"],
});
const MODIFIER = /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl ";

/** @param {{workspace: Workspace}} props */
export function Sidebar({ workspace }) {
  const { chats, approvals, search, more, review, error } = workspace.state;
  const periods = /** @type {const} */ (["today", "yesterday", "week", "older"]);
  return html`<nav class="sidebar" aria-label=${t("chats")}>
    <div class="brand">${logo()}Deskhand</div>
    <${Link} class="button new-chat" workspace=${workspace} href="/">${icon("square-pen")}${common("newChat")}<//>
    <label class="chat-search">
      ${icon("search")}
      <input id="chat-search" class="grow" maxlength="200" autocomplete="off" aria-label=${t("search")} placeholder=${t("search")} value=${search} onInput=${typed((text) => workspace.find(text))} />
      <kbd class="wide-only">${MODIFIER}K</kbd>
    </label>
    <${Link} class="sidebar-link" workspace=${workspace} href="/?schedules" aria-current=${workspace.state.schedules ? "page" : null}>${icon("calendar-clock")}${t("schedules")}<//>
    <div class="chat-list">
      ${approvals.length > 0 && html`<h2 class="eyebrow">${t("approvals")}</h2>`}
      ${approvals.map((each) => html`<div key=${each.id} class="chat-row">
        <${Link} workspace=${workspace} href=${route`/?change=${each.id}`} aria-current=${each.id === review ? "page" : null}>
          <span class="grow"><span class="clip">${each.title}</span><small class="clip">${each.proposer} · ${each.parts?.length ? t("inChannels", { n: each.parts.length }) : (each.channel_name ?? each.channel)}</small></span>
          <span class="chat-mark" data-tone="warn">${icon("user-check")}</span>
        <//>
      </div>`)}
      ${periods.flatMap((period) => {
        const within = chats?.filter((chat) => periodOf(chat) === period) ?? [];
        const rows = within.map((chat) => html`<${ChatRow} key=${chat.id} chat=${chat} workspace=${workspace} />`);
        return rows.length ? [html`<h2 key=${period} class="eyebrow">${t(period)}</h2>`, ...rows] : [];
      })}
      ${!chats && html`<${Loading} lines=${5} />`}
      ${chats?.length === 0 && html`<p class="empty">${t(search ? "noMatch" : "none")}</p>`}
      ${more && html`<button class="option muted" onClick=${() => workspace.showMore()}>${t("more")}</button>`}
    </div>
    ${Boolean(error) && html`<${Notice} tone="warn" name="wifi-off">${t("offline")}<//>`}
    <${Settings} workspace=${workspace} />
  </nav>`;
}

/** @param {Chat} chat */
function periodOf(chat) {
  const days = (new Date().setHours(0, 0, 0, 0) - Date.parse(chat.updated_at)) / 86_400_000;
  return days <= 0 ? "today" : days <= 1 ? "yesterday" : days <= 7 ? "week" : "older";
}

/** @param {HTMLInputElement | null} input */
const selectAll = (input) => void queueMicrotask(() => (input?.focus(), input?.select()));

/** @param {{chat: Chat, workspace: Workspace}} props */
function ChatRow({ chat, workspace }) {
  const [renamed, setRenamed] = useState(/** @type {string | null} */ (null));
  const [deleting, setDeleting] = useState(false);
  const title = chat.title || common("newChat");
  const href = route`/?chat=${chat.id}`;

  if (renamed !== null) {
    const key = (/** @type {KeyboardEvent} */ event) => {
      if (composing(event) || (event.key !== "Enter" && event.key !== "Escape")) return;
      event.preventDefault();
      const input = /** @type {HTMLInputElement} */ (event.currentTarget);
      if (event.key === "Escape") input.value = "";
      input.blur();
      requestAnimationFrame(() => /** @type {HTMLElement | null} */ (document.querySelector(`a[href="${href}"]`))?.focus());
    };
    const finish = typed((text) => {
      if (text.trim() && text.trim() !== chat.title) workspace.rename(chat, text.trim());
      setRenamed(null);
    });
    return html`<input class="field chat-rename" ref=${selectAll} maxlength="200" aria-label=${t("title")} value=${renamed} onInput=${typed(setRenamed)} onKeyDown=${key} onBlur=${finish} />`;
  }

  const remove = () => (setDeleting(false), workspace.remove(chat).catch(workspace.report));
  const unread = chat.unread && chat.id !== workspace.state.session?.id;
  const mark = chat.run ? "running" : chat.awaiting_approval ? "waiting" : null;
  return html`<div class="chat-row" data-unread=${unread || null}>
    <${Link} workspace=${workspace} href=${href} aria-current=${chat.id === workspace.state.session?.id ? "page" : null}>
      <span class="grow"><span class="clip">${title}</span>${chat.channel && html`<small class="clip">${chat.channel_name ?? chat.channel}${chat.channels.length > 1 && ` +${chat.channels.length - 1}`}</small>`}</span>
      ${unread && html`<span class="chat-unread" role="img" aria-label=${t("unread")} title=${t("unread")}></span>`}
      ${mark && html`<span class="chat-mark" data-tone=${chat.run ? "accent" : "warn"} role="img" aria-label=${t(mark)} title=${t(mark)}>
        ${chat.run ? spinner() : icon("clock")}
      </span>`}
    <//>
    <${Popover} class="icon-button small" aria-label=${t("options", { title })} face=${icon("ellipsis")}>
      ${(/** @type {() => void} */ close) => html`
        <button class="option" onClick=${() => (close(), setRenamed(chat.title))}>${icon("pencil")}${t("rename")}</button>
        <button class="option" onClick=${() => (close(), setDeleting(true))}>${icon("trash")}${t("delete")}</button>`}
    <//>
    ${deleting && html`<${Dialog} kind="narrow" title=${t("deleteTitle")} close=${() => setDeleting(false)}>
      <p class="dialog-body muted">${t("deleteBody", { title })}</p>
      <div class="dialog-foot">
        <button class="button" autofocus onClick=${() => setDeleting(false)}>${common("cancel")}</button>
        <button class="button primary danger" onClick=${remove}>${t("delete")}</button>
      </div>
    <//>`}
  </div>`;
}
