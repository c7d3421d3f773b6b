/**
 * A chat's messages. It keeps to the newest until the reader scrolls away.
 *
 * @import { Message } from "../types.js"
 * @import { Session } from "../state/session.js"
 */

import { html, icon, styles } from "../lib/ui.js";
import { common, words } from "../lib/words.js";
import { visible } from "../state/transcript.js";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "../vendor/hooks.js";
import { Activity, isDrawn } from "./activity.js";
import { FileChip } from "./files.js";
import { Markdown } from "./markdown.js";
import { CopyButton, IconButton } from "./parts.js";
import { Thumbs } from "./thumbs.js";
import { ToolLine } from "./tools.js";

styles(import.meta.url);

const t = words({
  messages: ["Messages", "대화 내용"],
  you: ["You:", "나:"],
  working: ["Working…", "작업 중…"],
  stopping: ["Stopping…", "중지하는 중…"],
  latest: ["Go to the latest", "최신 내용으로 이동"],
  earlier: ["Show earlier messages", "이전 메시지 보기"],
  source: ["Received by {source}", "{source}(으)로 받은 메시지"],
  cut: ["This answer was cut short.", "답변이 중간에 끊겼습니다."],
  finished: ["Finished.", "완료했습니다."],
});

/** @param {{session: Session}} props */
export function Transcript({ session }) {
  const { transcript, outgoing, changes, running, stopping, earlier } = session.state;
  const entries = visible(withUnlogged(session), isDrawn);
  const final = entries.at(-1)?.message;
  const { scroller, away, pin, scrolled, opened } = usePinning(outgoing?.id);
  const readEarlier = useEarlier(session, scroller);
  // The card that was just acted on stays in view, also when it is new or moves to the end.
  const { acted } = session.state;
  const place = entries.findIndex(({ message }) => message.id === acted);
  useLayoutEffect(() => void (place >= 0 && document.getElementById(`change-${acted}`)?.scrollIntoView({ block: "nearest" })), [acted, place]);
  const worked = useRef(false);
  worked.current ||= running;
  const showsProgress = Object.values(changes).some((each) => each.status === "applying") || (final?.toolCalls && !entries.at(-1)?.result);
  const writing = final?.role === "assistant" && !final.toolCalls && final.metadata?.run === transcript.run;

  return html`<div class="transcript">
    <div class="page-body" ref=${scroller} role="region" aria-label=${t("messages")} tabindex="0" onScroll=${scrolled} onClick=${opened}>
      <div class="column messages">
        ${earlier && html`<button key="earlier" class="button small earlier" onClick=${readEarlier}>${t("earlier")}</button>`}
        ${entries.map(({ message, result }, at) => {
          const next = entries[at + 1]?.message;
          const live = running && message.metadata?.run === (transcript.run ?? session.state.chat.run);
          return html`<${Entry} key=${message.role + message.id} ...${{ message, result, session, live }} last=${!next} closing=${!live && (!next || next.role === "user" || Boolean(message.metadata?.cut))} />`;
        })}
        ${session.busy && (stopping || !(showsProgress || writing)) && html`<p class="working"><span class="dot"></span>${t(stopping ? "stopping" : "working")}</p>`}
      </div>
    </div>
    ${away && html`<button class="button latest" aria-label=${t("latest")} title=${t("latest")} onClick=${pin}>${icon("arrow-down")}</button>`}
    <p class="unseen" role="status">${session.busy ? t("working") : worked.current && t("finished")}</p>
  </div>`;
}

/** The log's messages, with the one that is being sent and the change sets made outside any run, such as an undo. @param {Session} session */
function withUnlogged(session) {
  const { transcript, changes, outgoing, earlier } = session.state;
  const messages = [...transcript.messages];
  // Until it is approved an undo has no place in the log, so it follows the set that it takes back.
  for (const changeSet of Object.values(changes)) {
    if (messages.some((each) => each.id === changeSet.id)) continue;
    const origin = messages.findLastIndex((each) => changeSet.undo_of && (each.id === changeSet.undo_of || each.content?.undo_of === changeSet.undo_of));
    // The others have their place among the messages that are not loaded yet.
    if (earlier && origin < 0 && !(changeSet.undo_of && changeSet.status === "proposed")) continue;
    messages.splice(origin < 0 ? messages.length : origin + 1, 0, { id: changeSet.id, role: "activity", activityType: "change_set", content: changeSet });
  }
  if (outgoing && !messages.some((each) => each.id === outgoing.id)) {
    messages.push({ id: outgoing.id, role: "user", content: outgoing.text, metadata: { files: outgoing.files } });
  }
  return messages;
}

/** @param {{message: Message, result?: Message, session: Session, live: boolean, last: boolean, closing: boolean}} props */
function Entry({ message, result, session, live, last, closing }) {
  const { busy } = session;
  return useMemo(() => {
    const { cut, source, files } = message.metadata ?? {};
    if (message.role === "activity") return html`<${Activity} message=${message} session=${session} last=${last} />`;
    // A plan's card stands for its many workers, so only their failed calls get a line.
    if (message.toolCalls && message.metadata?.step?.includes("/") && !result?.error) return null;
    if (message.toolCalls) return html`<${ToolLine} call=${message.toolCalls[0]} result=${result} live=${live} step=${message.metadata?.step} />`;
    if (message.role === "user") {
      return html`<div class="from-user">
        ${source ? html`<span class="badge" data-tone="warn">${icon("mail")}${t("source", { source })}</span>` : html`<span class="unseen">${t("you")}</span>`}
        ${files && files.length > 0 && html`<div class="chips">${files.map((file) => html`<${FileChip} name=${file.name} file=${file} />`)}</div>`}
        ${message.content && html`<p class="bubble">${message.content}</p>`}
      </div>`;
    }
    return html`<div class="answer">
      <${Markdown} text=${message.content} />
      ${closing && html`<div class="answer-tools">
        <${CopyButton} text=${message.content} />
        ${message.metadata?.run && html`<${Thumbs} session=${session} run=${message.metadata.run} />`}
        ${last && !busy && session.retriable && html`<${IconButton} small name="rotate-cw" label=${common("retry")} onClick=${() => session.retry()} />`}
        ${cut && html`<span class="eyebrow">${t("cut")}</span>`}
      </div>`}
    </div>`;
  }, [message, result, live, last, closing, last && busy]);
}

/**
 * Loads earlier messages when the reader nears the top, and keeps in place what they were reading.
 * @param {Session} session @param {{current: HTMLElement | null}} scroller
 */
function useEarlier(session, scroller) {
  const { earlier } = session.state;
  const box = scroller.current;
  // Measured while rendering, since the new messages are not in the page yet. A card may move to an earlier place.
  const anchor = useMemo(() => {
    const element = box?.querySelector(".messages > :is(.from-user, .answer)");
    return element && { element, top: element.getBoundingClientRect().top };
  }, [earlier]);
  useLayoutEffect(() => {
    if (box && anchor?.element.isConnected) box.scrollTop += anchor.element.getBoundingClientRect().top - anchor.top;
  }, [earlier]);
  useEffect(() => {
    const button = scroller.current?.querySelector(".earlier");
    if (!button) return;
    const options = { root: scroller.current, rootMargin: "600px 0px" };
    const observer = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && session.readEarlier(), options);
    observer.observe(button);
    return () => observer.disconnect();
  }, [earlier]);
  return () => session.readEarlier();
}

/** @param {string | undefined} sent Changes when the user sends a message. */
function usePinning(sent) {
  const scroller = useRef(/** @type {HTMLElement | null} */ (null));
  const pinned = useRef({ on: true, top: 0 }).current;
  const [away, setAway] = useState(false);
  const gap = (/** @type {HTMLElement} */ box) => box.scrollHeight - box.scrollTop - box.clientHeight;

  function follow() {
    const box = scroller.current;
    if (!box) return;
    if (pinned.on) {
      // A tall card is read from its top.
      const newest = /** @type {HTMLElement | null} */ (box.querySelector(".messages > .card:nth-last-child(1 of :not(.working))"));
      box.scrollTop = newest ? Math.max(pinned.top, newest.offsetTop - 13) : box.scrollHeight;
      pinned.top = box.scrollTop;
    }
    setAway(gap(box) > 160);
  }

  function scrolled() {
    const box = scroller.current;
    if (!box) return;
    if (gap(box) < 4) pinned.on = true;
    else if (box.scrollTop < pinned.top - 1) pinned.on = false;
    pinned.top = box.scrollTop;
    setAway(gap(box) > 160);
  }

  const pin = () => (Object.assign(pinned, { on: true, top: scroller.current?.scrollHeight }), follow());
  const opened = (/** @type {Event} */ event) => void (/** @type {Element} */ (event.target).closest("summary, [aria-expanded]") && (pinned.on = false));

  useLayoutEffect(() => {
    const observer = new ResizeObserver(follow);
    for (const element of [scroller.current, scroller.current?.firstElementChild]) if (element) observer.observe(element);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => void (sent && pin()), [sent]);
  return { scroller, away, pin, scrolled, opened };
}
