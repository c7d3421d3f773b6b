/** An error from the API, and how it is put to a person. */

import { language, words } from "./words.js";

/** Status 0 means that no reply came. */
export class Problem extends Error {
  /** @param {number} status @param {string} code @param {string} detail */
  constructor(status, code, detail = "") {
    super(detail);
    this.status = status;
    this.code = code;
  }
}

/** Whether the same request may work in a moment. @param {unknown} error */
export const passing = (error) => error instanceof Problem && ([0, 502, 503, 504].includes(error.status) || error.code === "rate_limited");

/** The server's details are in English. These are the ones that everyday use meets. @type {Record<string, string>} */
const KOREAN = {
  chat_busy: "이 대화는 아직 작업 중입니다. 끝날 때까지 기다리거나 중지하세요.",
  too_many_running: "동시에 진행 중인 대화가 너무 많습니다. 하나가 끝난 뒤 다시 시도하세요.",
  message_too_large: "메시지는 100KB까지 보낼 수 있습니다. 긴 내용은 파일로 첨부하세요.",
  rate_limited: "요청이 너무 많습니다. 잠시 후 다시 시도하세요.",
  chat_not_found: "삭제되었거나 다른 사람의 대화입니다.",
  channel_forbidden: "이 채널에 접근할 권한이 없습니다.",
  nothing_to_retry: "다시 시도할 메시지가 없습니다.",
  reconnect_required: "계정이 연결되지 않았거나 연결이 만료되었습니다. 연결하면 이어서 진행할 수 있습니다.",
  internal: "서버에서 오류가 났습니다. 원인은 서버 로그에 있습니다.",
};

const t = words({
  offline: ["The server cannot be reached.", "서버에 연결할 수 없습니다."],
  status: ["The server answered with status {status}.", "서버가 상태 코드 {status}(으)로 응답했습니다."],
});

/** @param {string | undefined} code @param {string} detail */
export const inWords = (code, detail) => (language() === "ko" && KOREAN[code ?? ""]) || detail;

/** @param {unknown} error */
export function explain(error) {
  if (!(error instanceof Problem)) return String(error);
  return inWords(error.code, error.message) || t(error.status ? "status" : "offline", { status: error.status });
}
