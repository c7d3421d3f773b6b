/** An error from the API, and how it is put to a person. */

import { words } from "./words.js";

/** Status 0 means that no reply came. */
export class Problem extends Error {
  /** @param {number} status @param {string} code @param {string} detail @param {number} wait The seconds of its `Retry-After`. */
  constructor(status, code, detail = "", wait = 0) {
    super(detail);
    this.status = status;
    this.code = code;
    this.wait = wait;
  }
}

/** Whether the same request may work in a moment. @param {unknown} error */
export const passing = (error) => error instanceof Problem && ([0, 502, 503, 504].includes(error.status) || error.code === "rate_limited");

/** Whether a full server refused the request, and so stored nothing of it. @param {unknown} error @returns {error is Problem} */
export const overloaded = (error) => error instanceof Problem && error.code === "overloaded";

const t = words({
  offline: ["The server cannot be reached.", "서버에 연결할 수 없습니다."],
  status: ["The server answered with status {status}.", "서버가 상태 코드 {status}(으)로 응답했습니다."],
});

/** The server's detail, which comes in the page's language, or else what is known. @param {unknown} error */
export function explain(error) {
  if (!(error instanceof Problem)) return String(error);
  return error.message || t(error.status ? "status" : "offline", { status: error.status });
}
