/** A change set in its chat. What the log holds may be stale, so the session's copy comes first. */

import { ChangeCard } from "../changes/card.js";
import { html } from "../lib/ui.js";

/** @param {import("../types.js").ActivityProps<import("../types.js").ChangeSet>} props */
export function ChangeSetActivity({ content, session }) {
  /** @type {import("../changes/card.js").Host} */
  const host = {
    busy: session.busy,
    changed: (changeSet) => session.changed(changeSet),
    reload: () => session.sync(),
  };
  return html`<${ChangeCard} changeSet=${session.state.changes[content.id] ?? content} host=${host} />`;
}
