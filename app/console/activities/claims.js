/**
 * The sources of an answer. Each opens the place in its file where the quote stands.
 *
 * @import { ActivityProps } from "../types.js"
 *
 * @typedef {object} Claim
 * @property {string} id
 * @property {string} claim
 * @property {string} source
 * @property {string | null} file_name
 * @property {string | null} quote
 * @property {number | null} line
 * @property {number | null} page
 * @property {string | null} sheet
 * @property {number | null} row
 */

import { route } from "../lib/api.js";
import { useReading } from "../lib/reading.js";
import { html, icon, styles } from "../lib/ui.js";
import { common, words } from "../lib/words.js";
import { useState } from "../vendor/hooks.js";
import { Dialog } from "../views/overlays.js";
import { Failure, Loading } from "../views/parts.js";

styles(import.meta.url);

const t = words({
  title: ["Sources", "출처"],
  unknown: ["No source", "출처 없음"],
  page: ["page {n}", "{n}쪽"],
  line: ["line {n}", "{n}번째 줄"],
  row: ["{sheet}, row {n}", "{sheet} {n}행"],
});

/** @param {Pick<Claim, "line" | "page" | "sheet" | "row">} place */
export const placeOf = ({ line, page, sheet, row }) => (row ? t("row", { sheet: sheet ?? "", n: row }) : page ? t("page", { n: page }) : t("line", { n: line ?? 0 }));

/** @param {ActivityProps<{claims: Claim[]}>} props */
export function ClaimsActivity({ content: { claims } }) {
  const [open, setOpen] = useState(/** @type {Claim | null} */ (null));
  return html`<section class="claims" aria-label=${t("title")}>
    <h2 class="eyebrow">${t("title")}</h2>
    ${claims.map((claim) => html`<button key=${claim.id} type="button" class="claim" disabled=${!claim.file_name} onClick=${() => setOpen(claim)}>
      <span class="badge" data-tone=${claim.file_name ? "accent" : "warn"}>${claim.id}</span>
      <span class="grow">${claim.claim}<small>${claim.file_name ? `${claim.file_name} · ${placeOf(claim)}` : t("unknown")}</small></span>
      ${claim.file_name && icon("arrow-up-right")}
    </button>`)}
    ${open && html`<${Passage} claim=${open} close=${() => setOpen(null)} />`}
  </section>`;
}

/** @param {{claim: Claim, close: () => void}} props */
export function Passage({ claim, close }) {
  const { source, line, sheet, row } = claim;
  const { data, error, again } = useReading(route`/v1/files/${source}/passage`, { line, sheet, row });
  /** @type {{number: number, text: string}[] | undefined} */
  const items = data?.items;
  const download = html`<a class="button small quiet" download href=${route`/v1/files/${source}/content`}>${icon("download")}${common("download")}</a>`;
  return html`<${Dialog} title=${`${claim.file_name} · ${placeOf(claim)}`} kind="passage" aside=${download} close=${close}>
    <blockquote>${icon("quote")}${claim.quote}</blockquote>
    ${error ? html`<${Failure} error=${error} retry=${again} />` : !items ? html`<${Loading} />` : html`<div class="passage-lines" tabindex="0">
      ${items.map((each) => html`<p aria-current=${each.number === (row ?? line) && "location"}><span class="muted">${each.number}</span>${each.text}</p>`)}
    </div>`}
  <//>`;
}
