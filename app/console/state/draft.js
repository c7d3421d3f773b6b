/**
 * What is being written in one chat: its text and its attachments. It outlasts a switch and a reload.
 *
 * @import { StoredFile } from "../types.js"
 * @typedef {{key: string, name: string, progress: number, file?: StoredFile, error?: unknown, abort?: () => void}} Attachment
 * @typedef {{text: string, attachments: Attachment[]}} State
 */

import { upload } from "../lib/api.js";
import { Problem } from "../lib/problems.js";
import { recall, remember, Store } from "../lib/store.js";
import { words } from "../lib/words.js";

const UPLOAD_BYTES = 50 * 1024 * 1024;
const t = words({ tooLarge: ["The file is larger than 50 MB.", "파일이 50MB를 넘습니다."] });

/** `randomUUID` is missing where the page is not served over HTTPS. */
export const newId = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("");

/** @extends {Store<State>} */
export class Draft extends Store {
  #key;
  #chatId;
  /** One upload at a time: a browser allows six connections, and the stream needs one. */
  #queue = Promise.resolve();

  /** @param {string} key @param {() => Promise<string>} chatId Creates the chat, if need be. */
  constructor(key, chatId) {
    super({ text: "", attachments: [] });
    this.#key = key;
    this.#chatId = chatId;
    const saved = recall("sessionStorage", key);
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
    remember("sessionStorage", this.#key, null);
    this.#key = key;
    this.#save();
  }

  take() {
    const taken = { text: this.state.text.trim(), files: this.files };
    this.set({ text: "", attachments: [] });
    return taken;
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

  /** @param {Attachment} attachment */
  detach({ key, abort }) {
    abort?.();
    this.set({ attachments: this.state.attachments.filter((each) => each.key !== key) });
  }

  /** @param {string} key @param {File} file @param {AbortSignal} signal */
  async #upload(key, file, signal) {
    const note = (/** @type {Partial<Attachment>} */ change) =>
      this.set({ attachments: this.state.attachments.map((each) => (each.key === key ? { ...each, ...change } : each)) });
    try {
      if (file.size > UPLOAD_BYTES) throw new Problem(413, "too_large", t("tooLarge"));
      note({ file: await upload(await this.#chatId(), file, (progress) => note({ progress }), signal) });
    } catch (error) {
      note({ error });
    }
  }

  #save() {
    const [{ text }, { files }] = [this.state, this];
    remember("sessionStorage", this.#key, text || files.length ? { text, files } : null);
  }
}
