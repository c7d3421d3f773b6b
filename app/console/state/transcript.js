/**
 * The one reducer: it turns history, live events and replays into the same list of AG-UI messages.
 *
 * An event that begins a message replaces any message with that ID, in its place. So replaying a run from
 * its start, over a history that holds part of it, doubles nothing and moves nothing.
 *
 * @import { Message, Metadata, StreamEvent } from "../types.js"
 * @typedef {{messages: Message[], run: string | undefined}} Transcript
 */

/** @type {Transcript} */
export const EMPTY = { messages: [], run: undefined };

/** @param {Transcript} state @param {StreamEvent} event @returns {Transcript} */
export function reduce(state, event) {
  const { run } = state;
  switch (event.type) {
    case "MESSAGES_SNAPSHOT":
      return { messages: event.messages, run: undefined };
    case "RUN_STARTED":
      return { ...state, run: event.runId };
    case "TEXT_MESSAGE_START":
      return put(state, { id: event.messageId, role: "assistant", content: "" }, event.metadata);
    case "TEXT_MESSAGE_CONTENT":
      return edit(state, event.messageId, (message) => ({ content: message.content + event.delta }));
    case "TEXT_MESSAGE_END":
      return edit(state, event.messageId, (message) => ({ metadata: { ...message.metadata, ...event.metadata } }));
    case "TOOL_CALL_START": {
      const { toolCallId: id, toolCallName: name } = event;
      return put(state, { id, role: "assistant", toolCalls: [{ id, type: "function", function: { name, arguments: "" } }] }, event.metadata);
    }
    case "TOOL_CALL_ARGS":
      return edit(state, event.toolCallId, ({ toolCalls }) => ({
        toolCalls: toolCalls?.map((call) => ({ ...call, function: { ...call.function, arguments: call.function.arguments + event.delta } })),
      }));
    case "TOOL_CALL_RESULT": {
      const { error, ...metadata } = event.metadata ?? {};
      const { messageId: id, toolCallId, content } = event;
      return put(state, { id, role: "tool", toolCallId, content, ...(error && { error }) }, metadata);
    }
    case "ACTIVITY_SNAPSHOT":
      return put(state, { id: event.messageId, role: "activity", activityType: event.activityType, content: event.content });
    case "RUN_FINISHED":
      return end(event.outcome?.type === "cancelled" ? { status: "cancelled" } : null);
    case "RUN_ERROR":
      return end({ status: "failed", code: event.code, message: event.message });
    default:
      return state;
  }

  /** @param {object | null} content */
  function end(content) {
    const ended = content ? put(state, { id: `end_${run}`, role: "activity", activityType: "run_ended", content }) : state;
    return { ...ended, run: undefined };
  }
}

/**
 * Puts an earlier page first. A card that both have takes its first place and its newest content, as in a whole log.
 * @param {Transcript} state @param {Message[]} earlier @returns {Transcript}
 */
export function prepend(state, earlier) {
  const byKey = new Map([...earlier, ...state.messages].map((each) => [`${each.role} ${each.id}`, each]));
  return { ...state, messages: [...byKey.values()] };
}

/** @param {Transcript} state @param {Message} message @param {Metadata} [metadata] */
function put(state, message, metadata) {
  const placed = { ...message, metadata: { ...metadata, run: state.run } };
  const at = state.messages.findLastIndex((each) => each.id === message.id && each.role === message.role);
  return { ...state, messages: at < 0 ? [...state.messages, placed] : state.messages.with(at, placed) };
}

/** @param {Transcript} state @param {string} id @param {(message: Message) => Partial<Message>} change */
function edit(state, id, change) {
  const at = state.messages.findLastIndex((each) => each.id === id && each.role === "assistant");
  if (at < 0) return state;
  return { ...state, messages: state.messages.with(at, { ...state.messages[at], ...change(state.messages[at]) }) };
}

/**
 * What is drawn: each tool call with its result, and no text that only repeats a drawn activity.
 * @param {Message[]} messages @param {(activityType: string) => boolean} drawn
 * @returns {{message: Message, result?: Message}[]}
 */
export function visible(messages, drawn) {
  const results = new Map(messages.filter((each) => each.role === "tool").map((each) => [each.toolCallId, each]));
  const shown = new Set(messages.filter((each) => each.activityType && drawn(each.activityType)).map((each) => each.id));
  return messages
    .filter((each) => each.role !== "tool" && !shown.has(each.metadata?.covers ?? ""))
    .filter((each) => each.activityType !== "waiting" || each.content.waiting)
    .map((message) => ({ message, result: message.toolCalls && results.get(message.id) }));
}
