/**
 * Everything outside one chat: who is signed in, the lists in the sidebar, and what the URL opens.
 *
 * @import { ChangeSet, Chat, Language, Me, Page } from "../types.js"
 * @typedef {object} State
 * @property {Me | null} me
 * @property {boolean} signedOut
 * @property {unknown} error Why the server could not be read just now.
 * @property {Chat[] | null} chats
 * @property {boolean} more
 * @property {string} search
 * @property {ChangeSet[]} approvals Other people's change sets that wait for this user.
 * @property {Session | null} session The open chat.
 * @property {string | null} review The open change set, when no chat is open.
 * @property {{channel: string, environment: string} | null} history The channel whose history is open.
 * @property {boolean} schedules Whether the list of schedules is open.
 * @property {string | null} toast
 */

import { call, route } from "../lib/api.js";
import { explain, Problem } from "../lib/problems.js";
import { remember, Store } from "../lib/store.js";
import * as account from "./account.js";
import { Session } from "./session.js";

const PAGE = 50;
const POLL_MS = { active: 2500, idle: 10_000 };

/** @extends {Store<State>} */
export class Workspace extends Store {
  /** By chat ID; the empty ID is the chat that is not yet begun. @type {Map<string, Session>} */
  #sessions = new Map();
  #pages = 1;
  #polling = new AbortController();
  #timer = 0;

  constructor() {
    super({ me: null, signedOut: false, error: null, chats: null, more: false, search: "", approvals: [], session: null, review: null, history: null, schedules: false, toast: null });
  }

  start() {
    account.watchAccount(() => this.state.me?.user);
    addEventListener("signedout", () => {
      if (this.state.me && !this.state.signedOut) account.expired(this.state.me.user);
      else if (!this.state.me) account.arrived();
      this.set({ signedOut: true });
    });
    addEventListener("pageshow", (event) => event.persisted && (this.refresh(), this.state.session?.sync()));
    addEventListener("popstate", () => this.#route());
    addEventListener("online", () => this.refresh());
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh());
    this.refresh();
  }

  /** @param {string} url */
  go(url) {
    if (url !== location.pathname + location.search) history.pushState(null, "", url);
    this.#route();
  }

  /** Starts a chat on a channel with a first message. @param {string} channel @param {string} environment @param {string} text */
  async begin(channel, environment, text) {
    try {
      const { id } = await call("POST", "/v1/chats", { body: { channel, environment } });
      this.go(route`/?chat=${id}`);
      this.#session(id).send(text);
    } catch (error) {
      this.report(error);
    }
  }

  /** A new chat has been given its ID. @param {Session} session */
  adopt(session) {
    this.#sessions.delete("");
    this.#sessions.set(session.id, session);
    if (this.state.session === session) history.replaceState(null, "", route`/?chat=${session.id}`);
    this.refresh();
  }

  /** @param {unknown} error */
  report = (error) => {
    if (!(error instanceof Problem && error.status === 401)) this.set({ toast: explain(error) });
  };

  /** @param {string} search */
  find(search) {
    this.#pages = 1;
    this.set({ search });
    this.#later(150);
  }

  showMore() {
    this.#pages += 1;
    this.refresh();
  }

  /** @param {Chat} chat @param {string} title */
  rename(chat, title) {
    this.set({ chats: this.state.chats?.map((each) => (each.id === chat.id ? { ...each, title } : each)) });
    this.#session(chat.id).update({ title }).catch((error) => (this.report(error), this.refresh()));
  }

  /** @param {Chat} chat */
  async remove({ id }) {
    await call("DELETE", route`/v1/chats/${id}`);
    this.#sessions.get(id)?.draft.take();
    this.#sessions.delete(id);
    if (this.state.session?.id === id) this.go("/");
    await this.refresh();
  }

  /** @param {Language} language */
  setLanguage(language) {
    remember("localStorage", "language", (document.documentElement.lang = language));
    this.set({});
    const { session } = this.state;
    // The server words a change set's warnings, so they are read again.
    if (session?.id) session.update({ language }).then(() => session.sync(), this.report);
  }

  /** @param {string} theme */
  setTheme(theme) {
    remember("localStorage", "theme", (document.documentElement.dataset.theme = theme));
    this.set({});
  }

  async signOut() {
    await call("POST", "/v1/signout").catch((error) => error.status === 401 || Promise.reject(error));
    account.signedOut();
  }

  /** Reads the lists now, and again in a while. They also reveal runs that this page did not start. */
  async refresh() {
    this.#later(null);
    const { signal } = (this.#polling = new AbortController());
    try {
      if (!this.state.me || this.state.signedOut) await this.#signIn(signal);
      const [page, waiting] = await Promise.all([this.#readChats(signal), call("GET", "/v1/changes", { query: { status: "proposed" }, signal })]);
      signal.throwIfAborted();
      this.set({ ...page, approvals: waiting.items, error: null });
      const { session } = this.state;
      const listed = page.chats.find((each) => each.id === session?.id);
      if (session?.state.loaded && !session.state.error && !session.busy && listed && differs(listed, session.state.chat)) session.sync();
      else await session?.readChanges().catch(() => {});
      signal.throwIfAborted();
    } catch (error) {
      if (signal.aborted) return;
      this.set({ error });
    }
    const { chats, error, signedOut } = this.state;
    if (!signedOut) this.#later(error || chats?.some((each) => each.run) ? POLL_MS.active : POLL_MS.idle);
  }

  /** Drops the reading in progress, and plans the next. @param {number | null} delay */
  #later(delay) {
    this.#polling.abort();
    clearTimeout(this.#timer);
    if (delay !== null) this.#timer = setTimeout(() => document.hidden || this.refresh(), delay);
  }

  /** @param {AbortSignal} signal */
  async #signIn(signal) {
    const me = await call("GET", "/v1/me", { signal });
    if (me.user !== this.state.me?.user) this.#sessions.clear();
    this.set({ me, signedOut: false });
    if (new URLSearchParams(location.search).has("signin")) history.replaceState(null, "", "/");
    const left = account.signedIn(me.user);
    if (left && !location.search) history.replaceState(null, "", `/${left}`);
    this.#route();
    this.state.session?.sync();
  }

  /** @param {AbortSignal} signal */
  async #readChats(signal) {
    /** @type {Map<string, Chat>} */
    const chats = new Map();
    let after = null;
    for (let read = 0; read === 0 || (after && read < this.#pages); read++) {
      /** @type {Page<Chat>} */
      const page = await call("GET", "/v1/chats", { query: { limit: PAGE, after, q: this.state.search.trim() }, signal });
      for (const chat of page.items) chats.set(chat.id, chat);
      after = page.next;
    }
    return { chats: [...chats.values()], more: after !== null };
  }

  #route() {
    if (!this.state.me) return;
    const query = new URLSearchParams(location.search);
    const review = query.get("change");
    const channel = query.get("history");
    const history = channel ? { channel, environment: query.get("environment") ?? this.state.me.environments[0] } : null;
    const schedules = query.has("schedules");
    const session = review || history || schedules ? null : this.#session(query.get("chat") ?? "");
    if (session !== this.state.session) {
      this.state.session?.hide();
      session?.show();
    }
    this.set({ session, review, history, schedules });
  }

  /** @param {string} id */
  #session(id) {
    const { chats, me } = this.state;
    const known = id ? (chats?.find((each) => each.id === id) ?? { id }) : { environment: me?.environments[0] };
    const session = this.#sessions.get(id) ?? new Session(this, known);
    this.#sessions.set(id, session);
    return session;
  }
}

/** @param {Chat} one @param {Chat} other */
const differs = (one, other) =>
  (one.unread && !document.hidden) || one.run !== other.run || one.updated_at !== other.updated_at || one.awaiting_approval !== other.awaiting_approval;
