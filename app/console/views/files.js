/**
 * A file in a chat, which opens its preview.
 *
 * @import { StoredFile } from "../types.js"
 */

import { route } from "../lib/api.js";
import { explain } from "../lib/problems.js";
import { html, icon, spinner, styles } from "../lib/ui.js";
import { bytes, common, words } from "../lib/words.js";
import { useState } from "../vendor/hooks.js";
import { FilePreview } from "./file-preview.js";
import { IconButton } from "./parts.js";

styles(import.meta.url);

const t = words({
  remove: ["Remove {name}", "{name} 빼기"],
  uploading: ["Uploading {n}%", "올리는 중 {n}%"],
  reading: ["Reading…", "읽는 중…"],
  waiting: ["Waiting for its turn…", "차례를 기다리는 중…"],
  rows: ["{n} {n|row|rows}", "{n}행"],
  preview: ["Preview", "미리 보기"],
  asText: ["Keep as text", "텍스트로 넣기"],
});

/**
 * Without `file` it is still uploading, or has failed. `asText` turns pasted cells back into text.
 * @param {{name: string, file?: StoredFile, progress?: number, waiting?: boolean, error?: unknown, remove?: () => void, asText?: () => void}} props
 */
export function FileChip({ name, file, progress = 0, waiting, error, remove, asText }) {
  const [open, setOpen] = useState(false);
  const [noThumbnail, setNoThumbnail] = useState(false);
  const sheet = file?.kind === "sheet";
  const rows = sheet ? file.sheets?.reduce((sum, each) => sum + (each.hidden ? 0 : each.rows), 0) : undefined;
  const status = file
    ? `${rows === undefined ? bytes(file.size) : t("rows", { n: rows })} · ${file.kind ? t("preview") : common("download")}`
    : progress < 1 ? t("uploading", { n: Math.round(progress * 100) }) : t(waiting ? "waiting" : "reading");
  const tile = file?.kind === "image" && !noThumbnail
    ? html`<img class="tile thumbnail" alt="" loading="lazy" src=${route`/v1/files/${file.id}/picture?side=128`} onError=${() => setNoThumbnail(true)} />`
    : html`<span class="tile" data-tone=${error ? "bad" : sheet ? "good" : "accent"}>
        ${error ? icon("circle-exclamation-point") : file ? icon(sheet ? "file-spreadsheet" : "file-text") : spinner()}
      </span>`;
  const face = html`${tile}
    <span class="grow"><b class="clip">${name}</b><small role=${error ? "alert" : null}>${error ? explain(error) : status}</small></span>`;
  return html`<div class="chip">
    ${!file ? html`<div class="chip-face">${face}</div>`
      : file.kind ? html`<button class="chip-face" aria-haspopup="dialog" onClick=${() => setOpen(true)}>${face}</button>`
      : html`<a class="chip-face" download href=${route`/v1/files/${file.id}/content`}>${face}</a>`}
    ${asText && html`<button class="button small quiet" onClick=${asText}>${t("asText")}</button>`}
    ${remove && html`<${IconButton} small name="x" label=${t("remove", { name })} onClick=${remove} />`}
    ${!file && !error && html`<span class="chip-progress" style=${{ width: `${progress * 100}%` }}></span>`}
    ${open && html`<${FilePreview} file=${file} close=${() => setOpen(false)} />`}
  </div>`;
}
