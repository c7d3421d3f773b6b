/** The message box: text, attachments, and completion of commands. */

import { looksLikeCells } from "../lib/cells.js";
import { completions } from "../lib/completions.js";
import { composing, html, icon, spinner, styles, typed, useStore } from "../lib/ui.js";
import { common, language, words } from "../lib/words.js";
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
import { copies } from "./file-preview.js";
import { FileChip } from "./files.js";
import { arrowed, IconButton, reveal } from "./parts.js";

styles(import.meta.url);

const t = words({
  message: ["Message", "메시지"],
  ask: ["Ask anything, or type / for commands", "무엇이든 물어보세요. 명령어는 /"],
  command: ["Type / for commands, or a channel's ID", "/ 명령어 또는 채널 ID를 입력하세요"],
  attach: ["Attach files", "파일 첨부"],
  commands: ["Commands", "명령어"],
  send: ["Send", "보내기"],
  removeFailed: ["Remove the file that failed, to send.", "실패한 파일을 빼야 보낼 수 있습니다."],
});

/** On a touch screen Enter makes a new line, and the keyboard waits to be asked for. */
const TOUCH = matchMedia("(pointer: coarse)");

/** @param {{session: import("../state/session.js").Session}} props */
export function Composer({ session }) {
  const { draft, workspace } = session;
  const { text, attachments } = useStore(draft);
  const { stopping, loaded } = session.state;
  const box = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  const [active, setActive] = useState(0);
  const [dismissed, setDismissed] = useState(false);
  const offered = dismissed || !workspace.state.me ? [] : completions(text, workspace.state.me);

  useLayoutEffect(() => void (TOUCH.matches || box.current?.focus()), []);
  useLayoutEffect(() => {
    if (!box.current) return;
    box.current.style.height = "auto";
    if (text) box.current.style.height = `${box.current.scrollHeight}px`;
  }, [text]);

  useLayoutEffect(() => {
    const take = (/** @type {any} */ { detail }) => draft.takeCopy(detail.id, detail.copy);
    copies.addEventListener("copy", take);
    return () => copies.removeEventListener("copy", take);
  }, [draft]);

  const write = (/** @type {string} */ value) => (draft.set({ text: value }), setActive(0), setDismissed(false), box.current?.focus());

  function send() {
    if (!draft.ready || session.busy || !loaded) return;
    const taken = draft.take();
    session.send(taken.text, taken.files);
  }

  /** @param {KeyboardEvent} event */
  function key(event) {
    if (composing(event)) return;
    const command = offered[active];
    const enter = event.key === "Enter" && !event.shiftKey;
    if (command && ((event.key === "Tab" && !event.shiftKey) || (enter && !command.whole))) write(`${command.text} `);
    else if (enter && !TOUCH.matches) send();
    else if (event.key === "Escape" && command) setDismissed(true);
    else return setActive(arrowed(event, active, offered.length) ?? active);
    event.preventDefault();
  }

  /** Cells copied from a spreadsheet come as text and as a picture: the text is what was meant. @param {ClipboardEvent} event */
  function paste(event) {
    const files = [...(event.clipboardData?.files ?? [])];
    const pasted = event.clipboardData?.getData("text/plain") ?? "";
    const isText = !files.length || (pasted && files.every((file) => file.type.startsWith("image/")));
    if (isText && !looksLikeCells(pasted)) return;
    event.preventDefault();
    if (isText) draft.attachCells(pasted);
    else draft.attach(files);
  }

  /** @param {Event} event */
  function picked(event) {
    const input = /** @type {HTMLInputElement} */ (event.currentTarget);
    draft.attach(input.files ?? []);
    input.value = "";
    box.current?.focus();
  }

  return html`<div class="column composer-place">
    <div class="composer">
      ${offered.length > 0 && html`<div id="commands" class="commands" role="listbox" tabindex="0" aria-label=${t("commands")}>
        ${offered.map((each, at) => html`<div key=${each.text} id="command-${at}" class="option" role="option" aria-selected=${at === active} ref=${at === active ? reveal : null} onClick=${() => write(`${each.text} `)}>
          <code>${each.text} <span class="muted">${each.usage}</span></code><span class="clip muted">${each.description[language()]}</span>
        </div>`)}
      </div>`}
      ${attachments.length > 0 && html`<div class="chips">
        ${attachments.map((each) => html`<${FileChip} ...${each} asText=${each.pasted && (() => (draft.keepAsText(each), box.current?.focus()))} remove=${() => (draft.detach(each), box.current?.focus())} />`)}
      </div>`}
      <textarea id="message" ref=${box} rows="1" aria-label=${t("message")} placeholder=${t(workspace.state.me?.model ? "ask" : "command")}
        aria-autocomplete="list" aria-controls=${offered.length ? "commands" : null} aria-activedescendant=${offered[active] && `command-${active}`}
        value=${text} onInput=${typed(write)} onKeyDown=${key} onPaste=${paste}></textarea>
      <div class="composer-tools">
        <input id="attach" type="file" multiple hidden onChange=${picked} />
        <${IconButton} name="paperclip" label=${t("attach")} onClick=${() => document.getElementById("attach")?.click()} />
        ${!text && html`<${IconButton} name="terminal" label=${t("commands")} onClick=${() => write("/")} />`}
        <span class="grow eyebrow" role="status">${attachments.some((each) => each.error) && t("removeFailed")}</span>
        ${session.busy
          ? html`<button key="stop" class="send stop" aria-label=${common("stop")} title=${common("stop")} disabled=${stopping} onClick=${() => (session.stop(), box.current?.focus())}>${stopping ? spinner() : icon("square")}</button>`
          : html`<button key="send" class="send" aria-label=${t("send")} title=${t("send")} disabled=${!draft.ready || !loaded} onClick=${() => (send(), box.current?.focus())}>${icon("arrow-up")}</button>`}
      </div>
    </div>
  </div>`;
}
