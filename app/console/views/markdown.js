/**
 * Markdown from the model, which may have been taken over by something that it read.
 *
 * HTML in it stays text, an image becomes a link that nothing follows unasked, and what is left is
 * sanitised. The result is diffed as any other view is, so a selection outlasts the stream.
 */

import { html, styles } from "../lib/ui.js";
import { useMemo } from "../vendor/hooks.js";
import { Marked } from "../vendor/marked.js";
import { h } from "../vendor/preact.js";
import purify from "../vendor/purify.js";
import { Code } from "./parts.js";

styles(import.meta.url);

const escaped = (/** @type {string} */ text) => text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);

const marked = new Marked({
  breaks: true,
  renderer: {
    html: ({ text, block }) => (/^<br\s*\/?>$/i.test(text) ? "<br>" : block ? `<p>${escaped(text)}</p>` : escaped(text)),
    image: ({ href, text }) => `<a href="${escaped(href)}">${escaped(text || href)}</a>`,
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
  },
  tokenizer: {
    // Korean writes ranges with a tilde, as in 1~3일, so one alone strikes nothing out.
    del: (source) => (source.startsWith("~~") ? false : undefined),
    // CommonMark leaves **채널(1002)**은 unclosed, since a letter follows punctuation.
    emStrong(source) {
      const found = /^\*\*([^\s*][^*\n]*?[^\s\w*가-힣])\*\*(?=[가-힣])/.exec(source);
      return found ? { type: "strong", raw: found[0], text: found[1], tokens: this.lexer.inlineTokens(found[1]) } : false;
    },
  },
});

const ALLOWED = {
  ALLOWED_TAGS: "p br hr h1 h2 h3 h4 h5 h6 strong em del code pre blockquote ul ol li a table thead tbody tr th td".split(" "),
  ALLOWED_ATTR: ["href", "align", "start", "class"],
  ALLOW_DATA_ATTR: false,
  ALLOW_ARIA_ATTR: false,
  RETURN_DOM_FRAGMENT: /** @type {const} */ (true),
};

/** @param {{text: string}} props */
export function Markdown({ text }) {
  const tokens = useMemo(() => marked.lexer(text), [text]);
  const links = Object.keys(tokens.links).length;
  return html`<div class="prose">${tokens.map((token) => html`<${Block} token=${token} links=${links} />`)}</div>`;
}

/** Only the block that is still growing is drawn again. @param {{token: import("../vendor/marked.js").Token, links: number}} props */
function Block({ token, links }) {
  return useMemo(() => [...(purify.sanitize(marked.parser([token]), ALLOWED)?.childNodes ?? [])].map(drawn), [token.raw, links]);
}

/** @param {Node} node @returns {import("../lib/ui.js").Children} */
function drawn(node) {
  if (!(node instanceof Element)) return node.textContent;
  const tag = node.localName;
  if (tag === "pre") {
    return html`<${Code} label=${node.firstElementChild?.className.replace("language-", "") ?? ""} text=${node.textContent.replace(/\n$/, "")} />`;
  }
  const children = [...node.childNodes].map(drawn);
  if (tag === "table") return html`<div class="table-wrap" tabindex="0"><table>${children}</table></div>`;
  if (/^h\d$/.test(tag)) return h(tag < "h3" ? "h2" : "h3", null, children);
  if (tag === "a") {
    const href = node.getAttribute("href") ?? "";
    // A relative link would reach this server's own routes with the user's cookie.
    return /^(https?:\/\/|mailto:)/i.test(href) ? html`<a href=${href} title=${href} target="_blank" rel="noopener noreferrer">${children}</a>` : children;
  }
  return h(tag, Object.fromEntries(["align", "start"].filter((name) => node.hasAttribute(name)).map((name) => [name, node.getAttribute(name)])), children);
}
