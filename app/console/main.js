/** Starts the console. */

import { html, stylesLoaded } from "./lib/ui.js";
import { Workspace } from "./state/workspace.js";
import { render } from "./vendor/preact.js";
import { App } from "./views/app.js";

// The second click of a double click would land on whatever the first brought up, such as Stop in the place of Send.
const once = (/** @type {MouseEvent} */ event) => {
  if (event.detail < 2 || /** @type {Element} */ (event.target).closest("[data-repeats]")) return;
  event.preventDefault();
  event.stopPropagation();
};
addEventListener("click", once, { capture: true });

const workspace = new Workspace();
workspace.start();
await stylesLoaded();
render(html`<${App} workspace=${workspace} />`, /** @type {HTMLElement} */ (document.getElementById("app")));
