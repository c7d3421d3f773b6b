/**
 * What the list, the editor and the card all say of a schedule.
 *
 * @typedef {{text: string, environment: string, channels: string[], channel_names: string[], cron: string, timezone: string}} Job
 * @typedef {{run: string, at: string, status: "succeeded" | "failed" | "cancelled", detail: string}} Result
 * @typedef {Job & {id: string, chat_id: string | null, when: string, status: "active" | "paused" | "stopped", reason: {detail: string} | null,
 *   next: string | null, run: string | null, last: Result | null, change: string | null}} Schedule
 */

import { styles } from "../lib/ui.js";
import { language, words } from "../lib/words.js";

styles(import.meta.url);

export const terms = words({
  schedules: ["Schedules", "예약"],
  job: ["Job", "작업"],
  channels: ["Channels", "채널"],
  when: ["When", "시간"],
  zone: ["Time zone", "시간대"],
  upcoming: ["Next runs", "다음 실행"],
  edit: ["Edit", "수정"],
  start: ["Start schedule", "예약 시작"],
  noChannel: ["None selected", "선택하지 않음"],
  more: ["{names} and {n} more", "{names} 외 {n}개"],
  limits: ["It runs as you, in a chat of its own. It can propose changes, but never approves them.", "내 권한으로 전용 대화에서 실행됩니다. 변경을 제안할 수는 있지만 승인하지는 않습니다."],
});

/** A time as the clock in the schedule's zone shows it. @param {string} time @param {string} timeZone */
export function inZone(time, timeZone) {
  const year = new Date(time).getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const parts = /** @type {const} */ ({ year, weekday: "short", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  try {
    return new Date(time).toLocaleString(language(), { ...parts, timeZone });
  } catch {
    // The server knows a zone that this browser does not.
    return new Date(time).toLocaleString(language(), { ...parts, timeZoneName: "short" });
  }
}

/** @param {string[]} names @param {number} most */
export function someNames(names, most = 3) {
  const first = names.slice(0, most).join(", ");
  return names.length > most ? terms("more", { names: first, n: names.length - most }) : first || terms("noChannel");
}
