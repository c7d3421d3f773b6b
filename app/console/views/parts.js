/**
 * Small components that many views share.
 *
 * @import { Children, IconName } from "../lib/ui.js"
 */

import { explain } from "../lib/problems.js";
import { html, icon } from "../lib/ui.js";
import { common, words } from "../lib/words.js";
import { useEffect, useState } from "../vendor/hooks.js";

const t = words({
  copy: ["Copy", "복사"],
  copied: ["Copied", "복사했습니다"],
  refused: ["The browser refused to copy", "브라우저가 복사를 허용하지 않았습니다"],
});

/** @param {{name: IconName, label: string, small?: boolean}} props Any other goes to the button. */
export function IconButton({ name, label, small, ...rest }) {
  return html`<button type="button" class="icon-button ${small ? "small" : ""}" aria-label=${label} title=${label} ...${rest}>${icon(name)}</button>`;
}

/** @param {{text: string}} props */
export function CopyButton({ text }) {
  const [state, setState] = useState(/** @type {"copy" | "copied" | "refused"} */ ("copy"));
  useEffect(() => {
    if (state === "copy") return;
    const timer = setTimeout(() => setState("copy"), 1500);
    return () => clearTimeout(timer);
  }, [state]);
  const copy = async () => navigator.clipboard.writeText(text);
  const press = () => copy().then(() => setState("copied"), () => setState("refused"));
  return html`<${IconButton} small name=${{ copy: "copy", copied: "check", refused: "x" }[state]} label=${t(state)} onClick=${press} />`;
}

/** @param {{label: string, text: string, wrapped?: boolean}} props */
export function Code({ label, text, wrapped }) {
  return html`<div class="code ${wrapped ? "wrapped" : ""}">
    <div class="code-head"><span class="eyebrow clip">${label}</span><${CopyButton} text=${text} /></div>
    <pre tabindex="0"><code>${text}</code></pre>
  </div>`;
}

/** @param {{tone?: string, name?: IconName, action?: Children, children: Children}} props */
export function Notice({ tone = "", name = "info", action, children }) {
  return html`<div class="notice" data-tone=${tone}>${icon(name)}<div class="grow">${children}</div>${action}</div>`;
}

/** @param {{error: unknown, title?: string, retry?: () => void, children?: Children}} props */
export function Failure({ error, title, retry, children }) {
  return html`<div class="empty" role="alert">
    <span class="tile" data-tone="bad">${icon("circle-exclamation-point")}</span>
    ${title && html`<b>${title}</b>`}
    <p>${explain(error)}</p>
    <div class="row">${retry && html`<button class="button" onClick=${retry}>${common("retry")}</button>`}${children}</div>
  </div>`;
}

/** @param {{lines?: number}} props */
export function Loading({ lines = 3 }) {
  const bars = Array.from({ length: lines }, (_, line) => html`<span class="skeleton" style=${{ width: `${[82, 58, 70][line % 3]}%`, margin: "18px 10px" }}></span>`);
  return html`<div role="status"><span class="unseen">${common("loading")}</span>${bars}</div>`;
}

/** Anything that does not say it is for practice is coloured as though it were live. @param {{name: string}} props */
export function Environment({ name }) {
  const practice = /^(sandbox|demo|local|dev|test|stag|qa)/i.test(name);
  return html`<span class="badge" data-tone=${practice ? "" : "warn"} title=${common("environment")}><span class="dot"></span>${name}</span>`;
}

/** @param {{label: string, options: [string, Children][], value: string, choose: (value: string) => void}} props */
export function Tabs({ label, options, value, choose }) {
  return html`<div class="tabs" role="group" aria-label=${label}>
    ${options.map(([each, shown]) => html`<button key=${each} type="button" aria-pressed=${each === value} onClick=${() => choose(each)}>${shown}</button>`)}
  </div>`;
}

/** Goes to the company's sign-in, and comes back to the chat if there is one. @param {{chatId: string, environment?: string}} props */
export function Connect({ chatId, environment = "" }) {
  const query = new URLSearchParams(chatId ? { chat: chatId } : { environment });
  return html`<a class="button small primary" href="/auth/connect?${query}">${icon("plug")}${common("connect")}</a>`;
}

/** A link that opens in this page, unless a modifier asks for a new tab. @param {{workspace: import("../state/workspace.js").Workspace, href: string}} props */
export function Link({ workspace, href, ...rest }) {
  const follow = (/** @type {MouseEvent} */ event) => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    workspace.go(href);
  };
  return html`<a href=${href} onClick=${follow} ...${rest} />`;
}

/** Where an arrow key moves in a list that wraps round, or null for another key. @param {KeyboardEvent} event @param {number} at @param {number} length */
export function arrowed(event, at, length) {
  if (!length || (event.key !== "ArrowDown" && event.key !== "ArrowUp")) return null;
  event.preventDefault();
  return (at + (event.key === "ArrowDown" ? 1 : length - 1)) % length;
}

/** A ref for the chosen option of a list. @param {Element | null} element */
export const reveal = (element) => void element?.scrollIntoView({ block: "nearest" });
