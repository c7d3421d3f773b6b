/**
 * One chat: its heading, its messages or the first screen, and the message box.
 *
 * @import { Session } from "../state/session.js"
 */

import { route } from "../lib/api.js";
import { Problem } from "../lib/problems.js";
import { html, icon, spinner, styles, useStore } from "../lib/ui.js";
import { common, words } from "../lib/words.js";
import { useEffect, useState } from "../vendor/hooks.js";
import { ChannelPicker } from "./channels.js";
import { Composer } from "./composer.js";
import { Meter } from "./meter.js";
import { Code, Environment, Failure, IconButton, Link, Loading } from "./parts.js";
import { Transcript } from "./transcript.js";
import { Greeting, Starters } from "./welcome.js";

styles(import.meta.url);

const t = words({
  choose: ["Choose a channel", "채널 선택"],
  channel: ["Channel:", "채널:"],
  channels: ["{n} channels", "채널 {n}개"],
  history: ["History of this channel", "이 채널의 변경 기록"],
  histories: ["History of these channels", "선택한 채널의 변경 기록"],
  drop: ["Drop files to attach them", "파일을 놓아 첨부하세요"],
  kinds: ["Spreadsheets, PDF, Word or text, up to 50 MB", "스프레드시트, PDF, Word, 텍스트 · 최대 50MB"],
  stalled: ["Waiting for the database…", "데이터베이스를 기다리는 중…"],
  crowded: ["The server is busy. Your message will be sent again shortly…", "서버가 붐빕니다. 곧 메시지를 다시 보냅니다…"],
  reconnecting: ["Reconnecting…", "다시 연결하는 중…"],
  unsent: ["Your unsent message", "보내지 못한 메시지"],
  gone: ["This chat is not here", "대화를 찾을 수 없습니다"],
  broken: ["This chat could not be opened", "대화를 열지 못했습니다"],
});

/** @param {{session: Session, menu: import("../lib/ui.js").Children}} props */
export function ChatPage({ session, menu }) {
  const { chat, transcript, loaded, error, reconnecting, stalled, crowded } = useStore(session);
  const trouble = reconnecting ? "reconnecting" : crowded ? "crowded" : stalled && "stalled";
  const [picking, setPicking] = useState(/** @type {{next?: () => void} | null} */ (null));
  const dragging = useDroppedFiles(session);
  const title = chat.title || common("newChat");
  const blank = loaded && !transcript.messages.length && !session.busy;
  useEffect(() => void (document.title = chat.title ? `${chat.title} · Deskhand` : "Deskhand"), [chat.title]);

  return html`<main class="page">
    <header class="page-head">
      ${menu}
      <h1 class="clip chat-title">${title}</h1>
      <button class="button small channel-button" aria-haspopup="dialog" disabled=${session.busy || !loaded} onClick=${() => setPicking({})}>
        ${icon("hash")}
        ${chat.channels.length > 1
          ? html`<span>${t("channels", { n: chat.channels.length })}</span><span class="muted wide-only clip">${chat.channel_name}, …</span>`
          : chat.channel
          ? html`<span class="unseen">${t("channel")}</span><span class="clip">${chat.channel_name}</span><span class="muted wide-only">${chat.channel !== chat.channel_name && chat.channel}</span>`
          : t("choose")}
        ${icon("chevrons-up-down")}
      </button>
      ${chat.environment && html`<${Environment} name=${chat.environment} />`}
      <span class="grow"></span>
      ${chat.channels.length > 1
        ? html`<${IconButton} name="clock" label=${t("histories")} disabled=${session.busy} onClick=${() => session.send("/history")} />`
        : chat.channel && html`<${Link} class="icon-button" aria-label=${t("history")} title=${t("history")} workspace=${session.workspace} href=${route`/?history=${chat.channel}&environment=${chat.environment}`}>${icon("clock")}<//>`}
      <${Meter} usage=${chat.usage} />
    </header>
    <div class="link-state" role="status">${trouble && html`<span class="badge" data-tone="warn">${spinner()}${t(trouble)}</span>`}</div>
    ${error
      ? html`<${Unavailable} session=${session} />`
      : html`<div class="stage ${blank ? "blank" : ""}">
          ${blank ? html`<${Greeting} />` : loaded ? html`<${Transcript} session=${session} />` : html`<div class="page-body"><div class="column"><${Loading} lines=${6} /></div></div>`}
          <${Composer} session=${session} />
          ${blank && html`<${Starters} session=${session} pick=${(/** @type {() => void} */ next) => setPicking({ next })} />`}
        </div>`}
    ${dragging && html`<div class="drop"><div class="empty"><span class="tile" data-tone="accent">${icon("upload")}</span><b>${t("drop")}</b>${t("kinds")}</div></div>`}
    ${picking && html`<${ChannelPicker} session=${session} chosen=${picking.next} close=${() => setPicking(null)} />`}
  </main>`;
}

/** @param {{session: Session}} props */
function Unavailable({ session }) {
  const { error } = session.state;
  const { text } = useStore(session.draft);
  const gone = error instanceof Problem && error.status === 404;
  return html`<${Failure} title=${t(gone ? "gone" : "broken")} error=${error} retry=${gone ? undefined : () => session.sync()}>
    <${Link} class="button primary" workspace=${session.workspace} href="/">${common("newChat")}<//>
  <//>
  ${text && html`<div class="column"><${Code} wrapped label=${t("unsent")} text=${text} /></div>`}`;
}

/** Takes files dropped anywhere in the window, which would otherwise leave the page to open them. @param {Session} session */
function useDroppedFiles(session) {
  const [depth, setDepth] = useState(0);
  useEffect(() => {
    const controller = new AbortController();
    /** @param {"dragenter" | "dragleave" | "dragover" | "drop"} type @param {(files: FileList) => void} handle */
    const on = (type, handle) =>
      addEventListener(type, (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        handle(event.dataTransfer.files);
      }, { signal: controller.signal });
    on("dragenter", () => setDepth((now) => now + 1));
    on("dragleave", () => setDepth((now) => Math.max(0, now - 1)));
    on("dragover", () => {});
    on("drop", (files) => (setDepth(0), session.draft.attach(files)));
    return () => controller.abort();
  }, []);
  return depth > 0;
}
