/** The tokens that a chat has used, and the share of its input that the provider had cached. */

import { html, styles } from "../lib/ui.js";
import { compact, count, language, words } from "../lib/words.js";
import { Popover } from "./overlays.js";

styles(import.meta.url);

const t = words({
  tokens: ["{n} tokens", "{n} 토큰"],
  share: ["{n}% cached", "캐시 {n}%"],
  model_calls: ["Model calls", "모델 호출"],
  input_tokens: ["Input tokens", "입력 토큰"],
  cached_tokens: ["of which cached", "그중 캐시"],
  output_tokens: ["Output tokens", "출력 토큰"],
  estimated_tokens: ["Unreported, estimated", "미보고분 추정"],
  cost: ["Cost", "비용"],
  free: ["Commands use no tokens.", "명령어는 토큰을 쓰지 않습니다."],
});

/** @param {{usage: import("../types.js").Usage | null}} props */
export function Meter({ usage }) {
  if (!usage) return null;
  const share = usage.input_tokens ? Math.round((100 * usage.cached_tokens) / usage.input_tokens) : 0;
  const face = html`<svg class="meter-ring" viewBox="0 0 16 16" aria-hidden="true">
      <circle cx="8" cy="8" r="6" /><circle cx="8" cy="8" r="6" pathLength="100" stroke-dasharray="${share} 100" />
    </svg>
    ${t("tokens", { n: compact(usage.input_tokens + usage.output_tokens) })}
    ${usage.input_tokens > 0 && html`<span class="wide-only">· ${t("share", { n: share })}</span>`}`;
  const rows = /** @type {const} */ (["model_calls", "input_tokens", "cached_tokens", "output_tokens", "estimated_tokens"]);
  return html`<${Popover} class="button small quiet meter" face=${face}>
    ${() => html`<dl class="meter-detail">
        ${rows.map((name) => (name !== "estimated_tokens" || usage[name] > 0) && html`<dt>${t(name)}</dt><dd>${count(usage[name])}</dd>`)}
        ${usage.cost !== null && html`<dt>${t("cost")}</dt><dd>${usage.cost.toLocaleString(language(), { maximumFractionDigits: 4 })}</dd>`}
      </dl>
      <hr /><p class="meter-detail eyebrow">${t("free")}</p>`}
  <//>`;
}
