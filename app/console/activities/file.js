/** A file that a run made, to download. */

import { html } from "../lib/ui.js";
import { FileChip } from "../views/files.js";

/** @param {import("../types.js").ActivityProps<import("../types.js").StoredFile>} props */
export function FileActivity({ content: { id, name, size } }) {
  return html`<div class="chips"><${FileChip} name=${name} file=${{ id, name, size }} /></div>`;
}
