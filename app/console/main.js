/** Starts the console. */

import { html, stylesLoaded } from "./lib/ui.js";
import { Workspace } from "./state/workspace.js";
import { render } from "./vendor/preact.js";
import { App } from "./views/app.js";

const workspace = new Workspace();
workspace.start();
await stylesLoaded();
render(html`<${App} workspace=${workspace} />`, /** @type {HTMLElement} */ (document.getElementById("app")));
