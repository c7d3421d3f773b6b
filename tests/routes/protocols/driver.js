// Drives the real client libraries for the Python tests: one JSON call a line on stdin, one reply a line.

import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

import { HttpAgent } from "@ag-ui/client";
import { AbstractChat, DefaultChatTransport, lastAssistantMessageIsCompleteWithApprovalResponses } from "ai";

// The AG-UI client strips what does not fit its schemas, with only a warning.
const warnings = [];
console.warn = (...parts) => warnings.push(parts.join(" "));

class Agui {
  constructor({ url, headers, thread }) {
    this.agent = new HttpAgent({ url: `${url}/v1/agui`, headers, threadId: thread });
  }

  start({ message, ...parameters }) {
    if (message) this.agent.addMessage({ id: crypto.randomUUID(), role: "user", content: message });
    this.events = [];
    this.error = null;
    this.running = this.agent
      .runAgent(parameters, { onEvent: ({ event }) => void this.events.push(event) })
      .catch((error) => (this.error = error.message));
  }

  drop() {
    this.agent.abortRun();
  }

  state() {
    const { messages, pendingInterrupts: interrupts } = this.agent;
    return { messages, interrupts, events: this.events, error: this.error };
  }
}

// What `useChat` is, without React.
class AiSdk {
  constructor({ url, headers, thread, body, automatic = true }) {
    const state = {
      status: "ready",
      messages: [],
      pushMessage: (message) => (state.messages = [...state.messages, structuredClone(message)]),
      popMessage: () => (state.messages = state.messages.slice(0, -1)),
      replaceMessage: (at, message) => (state.messages = state.messages.with(at, structuredClone(message))),
      snapshot: (thing) => structuredClone(thing),
    };
    this.ranOnClient = [];
    this.chat = new (class extends AbstractChat {})({
      id: thread,
      state,
      transport: new DefaultChatTransport({ api: `${url}/v1/ai-sdk`, headers, body }),
      sendAutomaticallyWhen: automatic ? lastAssistantMessageIsCompleteWithApprovalResponses : undefined,
      onToolCall: ({ toolCall }) => void this.ranOnClient.push(toolCall.toolName),
      onFinish: () => this.finished?.(),
    });
    this.automatic = automatic;
  }

  start({ method = "sendMessage", ...input }) {
    const sendsByItself = method === "addToolApprovalResponse" && this.automatic;
    const finished = sendsByItself && new Promise((resolve) => (this.finished = resolve));
    this.running = Promise.all([this.chat[method](Object.keys(input).length ? input : undefined), finished]);
  }

  drop() {
    return this.chat.stop();
  }

  state() {
    const { messages, status, error } = this.chat;
    return { messages, status, error: error?.message ?? null, ranOnClient: this.ranOnClient };
  }
}

const clients = [];
const calls = {
  open: ({ kind, ...options }) => clients.push(new { agui: Agui, "ai-sdk": AiSdk }[kind](options)) - 1,
  start: ({ client, ...input }) => clients[client].start(input),
  drop: ({ client }) => clients[client].drop(),
  async see({ client, text }) {
    while (!JSON.stringify(clients[client].state()).includes(text)) await sleep(10);
  },
  async finish({ client }) {
    await clients[client].running;
    return { ...clients[client].state(), warnings: warnings.splice(0) };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { call, ...input } = JSON.parse(line);
  process.stdout.write(`${JSON.stringify((await calls[call](input)) ?? null)}\n`);
}
