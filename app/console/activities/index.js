/**
 * The views of activities, by `activityType`. To add one, write a file beside this and list it here.
 *
 * @import { ActivityProps, Message } from "../types.js"
 */

import { html, useStore } from "../lib/ui.js";
import { useErrorBoundary } from "../vendor/hooks.js";
import { ChangeSetActivity } from "./change-set.js";
import { ChannelActivity } from "./channel.js";
import { DiagnosisActivity } from "./diagnosis.js";
import { FileActivity } from "./file.js";
import { RunEnded } from "./run-ended.js";
import { Unknown } from "./unknown.js";

/** @type {Record<string, (props: ActivityProps<any>) => import("../lib/ui.js").Children>} */
const VIEWS = {
  change_set: ChangeSetActivity,
  channel: ChannelActivity,
  diagnosis: DiagnosisActivity,
  file: FileActivity,
  run_ended: RunEnded,
};

/** @param {string} type */
export const isDrawn = (type) => Object.hasOwn(VIEWS, type);

/** An activity with no view, or whose view throws, is shown as data. @param {{message: Message} & Omit<ActivityProps<any>, "content">} props */
export function Activity({ message: { activityType: type = "", content }, session, last }) {
  useStore(session);
  const [broken] = useErrorBoundary((error) => console.error(error));
  if (broken || !isDrawn(type)) return html`<${Unknown} type=${type} content=${content} />`;
  return html`<${VIEWS[type]} content=${content} session=${session} last=${last} />`;
}
