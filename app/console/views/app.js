/**
 * The page: the sidebar beside a chat, a change set, a channel's history or the schedules, or else a way to sign in.
 *
 * @import { Workspace } from "../state/workspace.js"
 */

import { Review } from "../changes/review.js";
import { HistoryPage } from "../history/page.js";
import { html, icon, logo, styles, useStore } from "../lib/ui.js";
import { common, language, words } from "../lib/words.js";
import { SchedulesPage } from "../schedules/list.js";
import { useEffect, useState } from "../vendor/hooks.js";
import { ChatPage } from "./chat.js";
import { Dialog } from "./overlays.js";
import { Failure, IconButton } from "./parts.js";
import { Sidebar } from "./sidebar.js";
import { SignIn } from "./signin.js";

styles(import.meta.url);

const t = words({
  sidebar: ["Show or hide the chats", "대화 목록 열기 또는 닫기"],
  chats: ["Chats", "대화 목록"],
  skip: ["Skip to the message box", "메시지 입력란으로 이동"],
  unreachable: ["Deskhand is not answering", "Deskhand가 응답하지 않습니다"],
});
const PHONE = matchMedia("(max-width: 760px)");

/** @param {{workspace: Workspace}} props */
export function App({ workspace }) {
  const { me, signedOut, error } = useStore(workspace);
  if (signedOut) return html`<${SignIn} />`;
  // The key draws everything afresh in a new language, memoised messages included.
  if (me) return html`<${Shell} key=${language()} workspace=${workspace} />`;
  return html`<main class="centred" aria-busy=${!error}>
    ${error ? html`<${Failure} title=${t("unreachable")} error=${error} retry=${() => workspace.refresh()} />` : logo()}
  </main>`;
}

/** @param {{workspace: Workspace}} props */
function Shell({ workspace }) {
  const { session, review, history, schedules, toast } = workspace.state;
  const [phone, setPhone] = useState(PHONE.matches);
  const [open, setOpen] = useState(!phone);

  useEffect(() => {
    const resize = () => (setPhone(PHONE.matches), setOpen(!PHONE.matches));
    const shortcut = (/** @type {KeyboardEvent} */ event) => {
      if (!(event.metaKey || event.ctrlKey)) return;
      if (event.code === "KeyO" && event.shiftKey) workspace.go("/");
      else if (event.code === "KeyK") {
        setOpen(true);
        requestAnimationFrame(() => document.getElementById("chat-search")?.focus());
      } else return;
      event.preventDefault();
    };
    PHONE.addEventListener("change", resize);
    addEventListener("keydown", shortcut);
    return () => (PHONE.removeEventListener("change", resize), removeEventListener("keydown", shortcut));
  }, []);

  useEffect(() => void (phone && setOpen(false)), [session, review, history, schedules]);

  const sidebar = open && html`<${Sidebar} workspace=${workspace} />`;
  const menu = html`<${IconButton} name="panel-left" label=${t("sidebar")} aria-expanded=${open} onClick=${() => setOpen(!open)} />`;
  return html`<div class="shell">
    ${session && html`<button class="button skip" onClick=${() => document.getElementById("message")?.focus()}>${t("skip")}</button>`}
    ${phone && open ? html`<${Dialog} bare kind="drawer" title=${t("chats")} close=${() => setOpen(false)}>${sidebar}<//>` : sidebar}
    ${session ? html`<${ChatPage} key=${session.key} session=${session} menu=${menu} />`
      : schedules ? html`<${SchedulesPage} workspace=${workspace} menu=${menu} />`
      : history ? html`<${HistoryPage} key=${JSON.stringify(history)} ...${history} workspace=${workspace} menu=${menu} />`
      : html`<${Review} key=${review} id=${review} workspace=${workspace} menu=${menu} />`}
    ${toast && html`<${Toast} key=${toast} text=${toast} close=${() => workspace.set({ toast: null })} />`}
  </div>`;
}

/** A popover, so that it shows above an open dialog. @param {HTMLElement | null} element */
const raise = (element) => void queueMicrotask(() => element?.isConnected && element.showPopover());

/** @param {{text: string, close: () => void}} props */
function Toast({ text, close }) {
  useEffect(() => {
    const timer = setTimeout(close, 10_000);
    return () => clearTimeout(timer);
  }, []);
  return html`<div class="toast" popover="manual" role="alert" ref=${raise}>
    ${icon("circle-exclamation-point")}<span class="grow">${text}</span><${IconButton} small name="x" label=${common("close")} onClick=${close} />
  </div>`;
}
