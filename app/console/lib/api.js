/** Requests to the public routes, in the page's language. A 401 is also announced to the window, as a `signedout` event. */

import { Problem } from "./problems.js";
import { language, zone } from "./words.js";

/** @typedef {{body?: object, query?: Record<string, string | number | null>, headers?: Record<string, string>, signal?: AbortSignal}} Options */

/** A path whose values stay single segments, whatever they hold. @param {TemplateStringsArray} parts @param {string[]} values */
export const route = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/** A link to a download that the server words. A link cannot send the page's language as a header. @param {string} path */
export const inLanguage = (path) => `${path}?language=${language()}`;

/** Resolves once the headers of a good reply have come. @param {string} method @param {string} path @param {Options} options */
export async function request(method, path, { body, query = {}, headers = {}, signal } = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== "");
  const search = given.length ? `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : "";
  const response = await fetch(path + search, {
    method,
    signal,
    cache: "no-store",
    body: body && JSON.stringify(body),
    headers: { ...headers, "Accept-Language": language(), "Time-Zone": zone(), ...(body && { "Content-Type": "application/json" }) },
  }).catch(lost);
  if (!response.ok) throw refusal(response.status, await response.json().catch(() => null), response.headers.get("Retry-After"));
  return response;
}

/** @param {string} method @param {string} path @param {Options} [options] @returns {Promise<any>} */
export async function call(method, path, options) {
  const response = await request(method, path, options);
  return response.status === 204 ? null : response.json().catch(lost);
}

/**
 * Uses XMLHttpRequest, since `fetch` reports no progress.
 * @param {string} chatId @param {File} file @param {(state: {progress: number} | {waiting: boolean}) => void} progress @param {AbortSignal} signal
 * @returns {Promise<import("../types.js").StoredFile>}
 */
export function upload(chatId, file, progress, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const form = new FormData();
    form.append("file", file);
    const xhr = new XMLHttpRequest();
    xhr.open("POST", route`/v1/chats/${chatId}/files?draft=true`);
    xhr.setRequestHeader("Accept-Language", language());
    xhr.setRequestHeader("Accept", "application/json, text/event-stream");
    xhr.upload.onprogress = (event) => progress({ progress: event.loaded / event.total });
    // A file that has to wait for its turn is answered with a stream, whose newest event says where it stands.
    const newest = () => parsed([...xhr.responseText.matchAll(/^data: ([^\n]*)\n/gm)].at(-1)?.[1]);
    xhr.onprogress = () => xhr.status === 202 && progress({ waiting: newest()?.waiting === true });
    xhr.onload = () => {
      const reply = xhr.status === 202 ? newest() : parsed(xhr.responseText);
      if (xhr.status === 201 || reply?.type === "result") resolve(xhr.status === 201 ? reply : reply.result);
      else if (xhr.status !== 202) reject(refusal(xhr.status, reply, xhr.getResponseHeader("Retry-After")));
      else reject(reply?.type === "problem" ? refusal(reply.status, reply, null) : new Problem(0, "offline"));
    };
    xhr.onerror = xhr.onabort = () => reject(new Problem(0, "offline"));
    signal.addEventListener("abort", () => xhr.abort());
    xhr.send(form);
  });
}

/** @param {string} [text] @returns {any} */
function parsed(text = "") {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/**
 * Waits longer after each failure, but no longer once the network is back.
 * @param {number} failures @param {AbortSignal} signal @param {number} seconds The least wait, if the server named one.
 */
export function backoff(failures, signal, seconds = 0) {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      removeEventListener("online", wake);
      signal.removeEventListener("abort", wake);
      resolve(undefined);
    };
    const timer = setTimeout(wake, seconds * 1000 + Math.min(8000, 250 * 2 ** failures) * (0.75 + Math.random() / 2));
    addEventListener("online", wake);
    signal.addEventListener("abort", wake);
  });
}

/** @returns {never} */
function lost() {
  throw new Problem(0, "offline");
}

/** @param {number} status @param {{code?: string, detail?: string} | null} document @param {string | null} retryAfter */
function refusal(status, document, retryAfter) {
  if (status === 401) dispatchEvent(new Event("signedout"));
  return new Problem(status, document?.code ?? "unknown", document?.detail, Number(retryAfter) || 0);
}
