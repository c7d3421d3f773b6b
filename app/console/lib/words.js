/** English and Korean. Each view keeps its own phrases; the page's `lang` says which are shown. */

/** @returns {import("../types.js").Language} */
export const language = () => (document.documentElement.lang === "ko" ? "ko" : "en");

export const zone = () => Intl.DateTimeFormat().resolvedOptions().timeZone || "UTC";

/**
 * Makes a view's `t(key, values)`. In a phrase, `{name}` is a value and `{n|row|rows}` a plural by `n`.
 * @template {string} Key
 * @param {Record<Key, [english: string, korean: string]>} phrases
 * @returns {(key: Key, values?: Record<string, string | number>) => string}
 */
export function words(phrases) {
  return (key, values = {}) =>
    (phrases[key]?.[language() === "ko" ? 1 : 0] ?? key).replace(/\{(\w+)(?:\|(.*?)\|(.*?))?\}/g, (_, name, one, many) => {
      const value = values[name] ?? "";
      if (many) return value === 1 ? one : many;
      return typeof value === "number" ? count(value) : value;
    });
}

/** @param {number} value */
export const count = (value) => value.toLocaleString(language());

/** @param {number} value */
export const compact = (value) => value.toLocaleString(language(), { notation: "compact", maximumFractionDigits: 1 });

/** @param {number} size */
export function bytes(size) {
  if (size < 1024) return `${size} B`;
  return size < 1024 ** 2 ? `${Math.round(size / 1024)} KB` : `${(size / 1024 ** 2).toFixed(1)} MB`;
}

/** @param {string} time */
export const moment = (time) => new Date(time).toLocaleString(language(), { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

export const common = words({
  cancel: ["Cancel", "취소"],
  close: ["Close", "닫기"],
  retry: ["Retry", "다시 시도"],
  stop: ["Stop", "중지"],
  loading: ["Loading…", "불러오는 중…"],
  download: ["Download", "다운로드"],
  newChat: ["New chat", "새 대화"],
  connect: ["Connect account", "계정 연결"],
  environment: ["Environment", "환경"],
});
