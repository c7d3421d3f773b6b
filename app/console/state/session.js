/**
 * One chat: its messages and change sets, kept true while it is on screen.
 *
 * The server's log is the truth, so every doubt is settled the same way: read the chat, and follow its run.
 *
 * @import { ChangeSet, Channel, Chat, StoredFile, StreamEvent } from "../types.js"
 * @import { Transcript } from "./transcript.js"
 * @import { Workspace } from "./workspace.js"
 * @typedef {{id: string, text: string, files: StoredFile[]}} Outgoing
 * @typedef {object} State
 * @property {Chat} chat Its `id` is empty until something is sent or attached.
 * @property {Transcript} transcript
 * @property {Record<string, ChangeSet>} changes
 * @property {string | null} acted The change set that the user last did something to.
 * @property {Outgoing | null} outgoing A message that the server has not yet accepted.
 * @property {boolean} loaded
 * @property {boolean} running
 * @property {boolean} stopping
 * @property {boolean} reconnecting
 * @property {boolean} stalled The run waits for the server's database.
 * @property {boolean} crowded The server is at its capacity, so the outgoing message waits.
 * @property {string | null} earlier Where the loaded messages begin, if the chat has older ones.
 * @property {unknown} error Why the chat cannot be shown.
 */

import { backoff, call, request, route } from "../lib/api.js";
import { overloaded, passing, Problem } from "../lib/problems.js";
import { frames } from "../lib/sse.js";
import { recall, remember, Store } from "../lib/store.js";
import { language } from "../lib/words.js";
import { Draft, newId } from "./draft.js";
import { EMPTY, prepend, reduce } from "./transcript.js";

const RUNS_A_PAGE = 50;

/** @extends {Store<State>} */
export class Session extends Store {
  key = newId();
  #watching = new AbortController();
  #visible = false;
  #readingEarlier = false;
  /** The ID of the last event applied. @type {string | null} */
  #cursor = null;
  /** @type {Promise<string> | null} */
  #creating = null;
  /** @type {{abandon: AbortController, settled: Promise<unknown>} | null} */
  #delivery = null;

  /** @param {Workspace} workspace @param {Partial<Chat>} known */
  constructor(workspace, known) {
    const blank = { id: "", title: "", channel: null, channel_name: null, channels: [], environment: "", run: null, usage: null };
    const chat = { ...blank, awaiting_approval: false, updated_at: "", ...known };
    const flags = { loaded: !chat.id, running: false, stopping: false, reconnecting: false, stalled: false };
    super({ chat, transcript: EMPTY, changes: {}, acted: null, outgoing: null, crowded: false, earlier: null, error: null, ...flags });
    this.workspace = workspace;
    this.draft = new Draft(this.#saved("draft"), () => this.#create());
  }

  get id() {
    return this.state.chat.id;
  }

  get busy() {
    return this.state.running || this.state.outgoing !== null;
  }

  /** A run that applied a change set has no message behind it to try again. */
  get retriable() {
    const { messages } = this.state.transcript;
    const newest = messages.filter((each) => each.metadata?.run === messages.at(-1)?.metadata?.run);
    return !newest.some((each) => each.activityType === "change_set" && each.content.status !== "proposed");
  }

  async show() {
    this.#visible = true;
    const unsent = recall("sessionStorage", this.#saved("outgoing"));
    if (unsent && !this.#delivery && !this.id) {
      // Its channel was chosen in the page that is gone, so it is not sent unasked.
      this.draft.restore(unsent.text, unsent.files);
      remember("sessionStorage", this.#saved("outgoing"), null);
    } else if (unsent && !this.#delivery) {
      this.set({ outgoing: unsent });
      await this.#read(this.#restart()).catch(() => {});
      if (this.state.outgoing === unsent && !this.#delivery) this.#post(unsent);
    } else this.sync();
  }

  /** Only the visible chat streams. Its run goes on in the server. */
  hide() {
    this.#visible = false;
    this.#watching.abort();
    this.set({ acted: null });
  }

  /** Reads the chat, and follows its runs until it is idle. @param {Response | void} [begun] A run's stream, to read first. */
  async sync(begun) {
    if (!this.id || !this.#visible || this.#delivery) return void begun?.body?.cancel();
    const signal = this.#restart();
    this.#cursor = null;
    if (begun) await this.#consume(begun, signal);
    for (let failures = 0; !signal.aborted; ) {
      try {
        /** @type {string | null} */
        const cursor = this.#cursor;
        const run = (cursor && this.state.transcript.run) || (await this.#read(signal)).run;
        if (!run) return void this.workspace.refresh();
        const headers = this.#cursor ? { "Last-Event-ID": this.#cursor } : undefined;
        const response = await request("GET", route`/v1/chats/${this.id}/events`, { query: { run }, headers, signal });
        this.set({ reconnecting: false });
        const ended = await this.#consume(response, signal);
        if (ended || this.#cursor !== cursor) failures = 0;
        if (!ended) throw new Problem(0, "offline");
      } catch (error) {
        if (signal.aborted) return;
        if (!passing(error)) return this.set({ error, running: false, reconnecting: false });
        this.set({ reconnecting: true });
        await backoff(failures++, signal);
      }
    }
  }

  /** Loads the page of messages before those that are loaded. */
  async readEarlier() {
    const before = this.state.earlier;
    if (!before || this.#readingEarlier) return;
    this.#readingEarlier = true;
    const page = await call("GET", route`/v1/chats/${this.id}`, { query: { runs: RUNS_A_PAGE, before } }).catch(this.workspace.report);
    this.#readingEarlier = false;
    if (page && this.state.earlier === before) this.set({ transcript: prepend(this.state.transcript, page.messages), earlier: page.earlier });
  }

  /** Sends a message. If it is refused, it goes back to the draft. @param {string} text @param {StoredFile[]} files */
  send(text, files = []) {
    if (this.busy) this.draft.restore(text, files);
    else this.#post({ id: `msg_${newId()}`, text, files });
  }

  async retry() {
    if (this.busy) return;
    this.set({ running: true });
    this.#watching.abort();
    this.sync(await request("POST", route`/v1/chats/${this.id}/retry`).catch(this.workspace.report));
  }

  async stop() {
    this.set({ stopping: true });
    this.#delivery?.abandon.abort();
    await this.#delivery?.settled;
    if (this.id) await call("POST", route`/v1/chats/${this.id}/cancel`).catch(this.workspace.report);
    this.set({ stopping: false });
  }

  /** @param {Channel[]} selection @param {string} environment Fixed once the chat exists. */
  async target(selection, environment) {
    const [{ id, name }] = selection;
    const channels = selection.map((each) => each.id);
    if (!this.id) return this.set({ chat: { ...this.state.chat, channel: id, channel_name: name, channels, environment } });
    await this.update({ channels });
  }

  /** @param {{title?: string, channels?: string[], language?: string}} body */
  async update(body) {
    const { messages, earlier, ...chat } = await call("PATCH", route`/v1/chats/${this.id}`, { body, query: { runs: 1 } });
    this.set({ chat });
    this.workspace.refresh();
  }

  /** Takes a change set from a reply, which is newer than anything in the log. @param {ChangeSet} changeSet */
  changed(changeSet) {
    this.set({ changes: { ...this.state.changes, [changeSet.id]: changeSet }, acted: changeSet.id });
    this.sync();
  }

  /** Reads the change sets again if one may move without a word on this chat's stream: in another tab, or up a queue. */
  async readChanges() {
    const { changes } = this.state;
    if (!Object.values(changes).some((each) => each.waiting || ["proposed", "partial"].includes(each.status))) return;
    const read = await this.#changes();
    if (this.state.changes === changes) this.set({ changes: read });
  }

  /** @param {AbortSignal} [signal] */
  async #changes(signal) {
    /** @type {{items: ChangeSet[]}} */
    const { items } = await call("GET", route`/v1/chats/${this.id}/changes`, { signal });
    return Object.fromEntries(items.toReversed().map((each) => [each.id, each]));
  }

  /** @param {string} what */
  #saved(what) {
    return `${what}.${this.workspace.state.me?.user}.${this.id}`;
  }

  #restart() {
    this.#watching.abort();
    this.#watching = new AbortController();
    return this.#watching.signal;
  }

  async #create() {
    if (this.id) return this.id;
    const { title, channels, environment } = this.state.chat;
    this.#creating ??= call("POST", "/v1/chats", { body: { title: title || null, channels, environment, language: language() } })
      .then(({ messages, earlier, ...chat }) => {
        remember("sessionStorage", this.#saved("outgoing"), null);
        this.set({ chat });
        this.draft.moveTo(this.#saved("draft"));
        this.workspace.adopt(this);
        return this.id;
      })
      .finally(() => (this.#creating = null));
    return this.#creating;
  }

  /** @param {AbortSignal} signal @returns {Promise<Chat>} */
  async #read(signal) {
    // The end comes first. After that, what is on screen is read again, so that nothing leaves it.
    const { loaded, earlier: since } = this.state;
    const query = { since, runs: loaded ? null : RUNS_A_PAGE };
    // In this order: were the change sets read first, a run could end unseen and leave one "applying".
    const { messages, earlier, ...chat } = await call("GET", route`/v1/chats/${this.id}`, { query, signal });
    const changes = await this.#changes(signal);
    signal.throwIfAborted();
    if (this.state.earlier !== since) return this.#read(signal);
    this.#cursor = null;
    const transcript = reduce(this.state.transcript, { type: "MESSAGES_SNAPSHOT", messages });
    this.set({ chat, transcript, earlier, changes, loaded: true, running: chat.run !== null, reconnecting: false, stalled: false, error: null });
    if (chat.unread && !document.hidden) await call("POST", route`/v1/chats/${this.id}/read`, { signal });
    return chat;
  }

  /** Applies a stream, and says whether it reached the end of its run. @param {Response} response @param {AbortSignal} signal */
  async #consume({ body }, signal) {
    for await (const batch of body ? frames(body, signal) : []) {
      if (signal.aborted) break;
      const events = batch.map((frame) => frame.event);
      this.#apply(events);
      this.#cursor = batch.at(-1)?.id ?? this.#cursor;
      if (events.some(({ type }) => type === "RUN_FINISHED" || type === "RUN_ERROR")) return true;
      if (events.some((event) => event.type === "CUSTOM" && event.name === "reconnect")) break;
    }
    return false;
  }

  /** @param {StreamEvent[]} events */
  #apply(events) {
    let { chat, changes, stalled } = this.state;
    for (const event of events) {
      stalled = event.type === "CUSTOM" && event.name === "waiting";
      if (event.type !== "ACTIVITY_SNAPSHOT") continue;
      const { activityType, content } = event;
      if (activityType === "change_set") changes = { ...changes, [content.id]: content };
      if (activityType === "channel") chat = { ...chat, channel: content.id, channel_name: content.name, channels: [content.id] };
      if (activityType === "selection") chat = { ...chat, channel: content.ids[0], channel_name: content.channels[0].name, channels: content.ids };
    }
    this.set({ chat, changes, stalled, transcript: events.reduce(reduce, this.state.transcript) });
  }

  /** @param {Outgoing} outgoing */
  async #post(outgoing) {
    this.#watching.abort();
    this.set({ outgoing });
    remember("sessionStorage", this.#saved("outgoing"), outgoing);
    const abandon = new AbortController();
    const settled = this.#deliver(outgoing, abandon.signal).then(
      (response) => (this.#accepted(outgoing), response),
      (error) => {
        this.draft.restore(outgoing.text, outgoing.files);
        this.set({ outgoing: null, reconnecting: false });
        this.workspace.report(error);
      },
    );
    this.#delivery = { abandon, settled };
    const response = await settled;
    this.#delivery = null;
    this.set({ crowded: false });
    remember("sessionStorage", this.#saved("outgoing"), null);
    this.workspace.refresh();
    this.sync(response);
  }

  /** Repeats the request until it is answered. The ID makes a repeat harmless. @param {Outgoing} outgoing @param {AbortSignal} abandoned */
  async #deliver(outgoing, abandoned) {
    const body = { ...outgoing, files: outgoing.files.map((file) => file.id) };
    /** @type {Problem | null} */
    let refusal = null;
    for (let failures = 0; !abandoned.aborted; await backoff(failures++, abandoned, refusal?.wait)) {
      try {
        const id = await this.#create();
        remember("sessionStorage", this.#saved("outgoing"), outgoing);
        return await request("POST", route`/v1/chats/${id}/messages`, { body });
      } catch (error) {
        if (!passing(error)) throw error;
        refusal = overloaded(error) ? error : null;
        this.set({ reconnecting: !refusal, crowded: Boolean(refusal) });
      }
    }
    throw refusal ?? new Problem(0, "offline");
  }

  /** @param {Outgoing} outgoing */
  #accepted({ id, text, files }) {
    const others = this.state.transcript.messages;
    const sent = others.some((each) => each.id === id) ? [] : [{ id, role: /** @type {const} */ ("user"), content: text, metadata: { files } }];
    const transcript = reduce(this.state.transcript, { type: "MESSAGES_SNAPSHOT", messages: [...others, ...sent] });
    this.set({ transcript, outgoing: null, running: true, reconnecting: false });
  }
}
