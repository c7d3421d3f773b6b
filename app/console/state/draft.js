/**
 * What is being written in one chat: its text and its attachments. Each tab keeps its own, through a switch and a reload.
 * The newest is also kept for the browser, since a tab may be closed, and a sign-in link opens a new one.
 *
 * @import { StoredFile } from "../types.js"
 * @typedef {{key: string, name: string, progress: number, waiting?: boolean, file?: StoredFile, error?: unknown, abort?: () => void, pasted?: string}} Attachment
 * @typedef {{text: string, attachments: Attachment[]}} State
 */

import { backoff, call, route, upload } from "../lib/api.js";
import { overloaded, Problem } from "../lib/problems.js";
import { recall, remember, Store } from "../lib/store.js";
import { words } from "../lib/words.js";

const UPLOAD_RETRIES = 3;
const UPLOAD_BYTES = 50 * 1024 * 1024;
const t = words({
  tooLarge: ["The file is larger than 50 MB.", "파일이 50MB를 넘습니다."],
  pasted: ["Pasted cells", "붙여넣은 표"],
  cutOff: ["The upload was cut off. Attach the file again.", "업로드가 중단되었습니다. 파일을 다시 첨부하세요."],
});

/** `randomUUID` is missing where the page is not served over HTTPS. */
export const newId = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("");

/** @extends {Store<State>} */
export class Draft extends Store {
  #key;
  #chatId;
  /** What this tab last saved, as JSON. */
  #saved = "null";
  /** One upload at a time: a browser allows six connections, and the stream needs one. */
  #queue = Promise.resolve();

  /** @param {string} key @param {() => Promise<string>} chatId Creates the chat, if need be. */
  constructor(key, chatId) {
    super({ text: "", attachments: [] });
    this.#key = key;
    this.#chatId = chatId;
    const saved = recall("sessionStorage", key) ?? recall("localStorage", key);
    this.#saved = JSON.stringify(saved);
    const lost = (/** @type {string} */ name) => ({ key: newId(), name, progress: 0, error: new Problem(0, "cut_off", t("cutOff")) });
    if (saved) this.set({ attachments: (saved.unstored ?? []).map(lost) });
    if (saved) this.restore(saved.text, saved.files);
    this.subscribe(() => this.#save());
  }

  get files() {
    return this.state.attachments.flatMap((each) => each.file ?? []);
  }

  /** A file that failed holds the message back too, so that it is never sent as though the file were there. */
  get ready() {
    const { text, attachments } = this.state;
    return attachments.every((each) => each.file) && Boolean(text.trim() || attachments.length);
  }

  /** @param {string} key */
  moveTo(key) {
    this.#store(null);
    this.#key = key;
    this.#save();
  }

  take() {
    const taken = { text: this.state.text.trim(), files: this.files };
    this.set({ text: "", attachments: [] });
    return taken;
  }

  /** Takes one stored attachment, and leaves the rest. @param {string} name */
  takeFile(name) {
    const taken = this.state.attachments.findLast((each) => each.name === name && each.file);
    this.set({ attachments: this.state.attachments.filter((each) => each !== taken) });
    return taken?.file;
  }

  /** Puts an unsent message back, before whatever was typed since. @param {string} text @param {StoredFile[]} files */
  restore(text, files) {
    const attached = files.map((file) => ({ key: file.id, name: file.name, progress: 1, file }));
    this.set({ text: [text, this.state.text].filter(Boolean).join("\n"), attachments: [...attached, ...this.state.attachments] });
  }

  /** Resolves when each has been stored or has failed. @param {Iterable<File>} files */
  attach(files) {
    for (const file of files) {
      const [key, controller] = [newId(), new AbortController()];
      this.set({ attachments: [...this.state.attachments, { key, name: file.name, progress: 0, abort: () => controller.abort() }] });
      this.#queue = this.#queue.then(() => this.#upload(key, file, controller.signal));
    }
    return this.#queue;
  }

  /** Attaches cells from a spreadsheet as a sheet. @param {string} pasted */
  attachCells(pasted) {
    const count = this.state.attachments.filter((each) => each.pasted).length;
    this.attach([new File([pasted], `${t("pasted")}${count ? ` ${count + 1}` : ""}.tsv`)]);
    this.set({ attachments: this.state.attachments.map((each, at, all) => (at === all.length - 1 ? { ...each, pasted } : each)) });
  }

  /** Moves pasted cells from their sheet into the text. @param {Attachment} attachment */
  keepAsText(attachment) {
    this.detach(attachment);
    this.set({ text: [this.state.text, attachment.pasted].filter(Boolean).join("\n") });
  }

  /** Takes a copy of a file, in place of that file if it is attached. @param {string} id @param {StoredFile} copy */
  takeCopy(id, copy) {
    const old = this.state.attachments.find((each) => each.file?.id === id);
    if (!old?.file) return this.restore("", [copy]);
    discard(old.file);
    this.set({ attachments: this.state.attachments.map((each) => (each === old ? { ...each, file: copy } : each)) });
  }

  /** Removes an attachment, also from the server. @param {Attachment} attachment */
  detach({ key, file, progress, waiting, abort }) {
    // Once the server has begun to read it, it will store it, so its ID is awaited, to delete it.
    if (file) discard(file);
    else if (progress < 1 || waiting) abort?.();
    this.set({ attachments: this.state.attachments.filter((each) => each.key !== key) });
  }

  /** @param {string} key @param {File} file @param {AbortSignal} signal @returns {Promise<void>} */
  async #upload(key, file, signal, refusals = 0) {
    const note = (/** @type {Partial<Attachment>} */ change) =>
      this.set({ attachments: this.state.attachments.map((each) => (each.key === key ? { ...each, ...change } : each)) });
    try {
      if (file.size > UPLOAD_BYTES) throw new Problem(413, "too_large", t("tooLarge"));
      const stored = await upload(await this.#chatId(), file, note, signal);
      if (this.state.attachments.some((each) => each.key === key)) note({ file: stored });
      else discard(stored);
    } catch (error) {
      if (!overloaded(error) || refusals === UPLOAD_RETRIES) return note({ error });
      note({ progress: 0 });
      await backoff(refusals, signal, error.wait);
      await this.#upload(key, file, signal, refusals + 1);
    }
  }

  #save() {
    const [{ text, attachments }, { files }] = [this.state, this];
    const unstored = attachments.filter((each) => !each.file).map((each) => each.name);
    this.#store(text || attachments.length ? { text, files, unstored } : null);
  }

  /** Emptying this tab's draft leaves alone one that another tab has saved since. @param {object | null} value */
  #store(value) {
    remember("sessionStorage", this.#key, value);
    if (value || JSON.stringify(recall("localStorage", this.#key)) === this.#saved) remember("localStorage", this.#key, value);
    this.#saved = JSON.stringify(value);
  }
}

/** A failure needs no report: no run sees a draft's file unless a message names it. @param {StoredFile} file */
const discard = ({ id }) => void call("DELETE", route`/v1/files/${id}`, { query: { if_unsent: "true" } }).catch(() => {});
