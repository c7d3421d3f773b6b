/** An activity that this console has no view for. */

import { html, icon } from "../lib/ui.js";
import { Code } from "../views/parts.js";

/** @param {{type: string, content: unknown}} props */
export function Unknown({ type, content }) {
  return html`<details class="tool">
    <summary><span class="tool-line">${icon("info")}<span class="tool-name clip">${type.replaceAll("_", " ")}</span><span class="chevron">${icon("chevron-right")}</span></span></summary>
    <div class="tool-detail"><${Code} wrapped label="JSON" text=${JSON.stringify(content, null, 2)} /></div>
  </details>`;
}
