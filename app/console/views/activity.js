/**
 * Draws an activity with its view. One that has none, or whose view throws, is shown as data.
 *
 * @import { ActivityProps, Message } from "../types.js"
 */

import * as registered from "../activities/index.js";
import { html, icon, useStore } from "../lib/ui.js";
import { useErrorBoundary } from "../vendor/hooks.js";
import { Code } from "./parts.js";

/** @type {Record<string, (props: ActivityProps<any>) => import("../lib/ui.js").Children>} */
const VIEWS = registered;

/** @param {string} type */
export const isDrawn = (type) => Object.hasOwn(VIEWS, type);

/** @param {{message: Message} & Omit<ActivityProps<any>, "content">} props */
export function Activity({ message: { activityType: type = "", content }, session, last }) {
  useStore(session);
  const [broken] = useErrorBoundary((error) => console.error(error));
  if (!broken && isDrawn(type)) return html`<${VIEWS[type]} content=${content} session=${session} last=${last} />`;
  return html`<details class="tool">
    <summary><span class="tool-line">${icon("info")}<span class="tool-name clip">${type.replaceAll("_", " ")}</span><span class="chevron">${icon("chevron-right")}</span></span></summary>
    <div class="tool-detail"><${Code} wrapped label="JSON" text=${JSON.stringify(content, null, 2)} /></div>
  </details>`;
}
