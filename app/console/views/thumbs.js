/**
 * Thumbs up and down under an answer. Pressing the chosen one again takes it back.
 *
 * @import { Session } from "../state/session.js"
 */

import { call, route } from "../lib/api.js";
import { html } from "../lib/ui.js";
import { words } from "../lib/words.js";
import { useEffect, useRef, useState } from "../vendor/hooks.js";
import { IconButton } from "./parts.js";

/** @typedef {"up" | "down" | null} Thumb */

const t = words({ up: ["Good answer", "좋은 답변"], down: ["Bad answer", "아쉬운 답변"] });

/** One request serves all of a chat's answers. @type {WeakMap<Session, Promise<Map<string, Thumb>>>} */
const loaded = new WeakMap();

/** @param {Session} session */
function thumbsOf(session) {
  const known =
    loaded.get(session) ??
    call("GET", route`/v1/chats/${session.id ?? ""}/feedback`).then(
      (/** @type {{items: {run: string, thumb: Thumb}[]}} */ { items }) => new Map(items.map((each) => [each.run, each.thumb])),
      () => (loaded.delete(session), /** @type {Map<string, Thumb>} */ (new Map())),
    );
  loaded.set(session, known);
  return known;
}

/** @param {{session: Session, run: string}} props */
export function Thumbs({ session, run }) {
  const [chosen, setChosen] = useState(/** @type {Thumb} */ (null));
  // Presses are sent one after another, so that the last is the one that stands.
  const sending = useRef(Promise.resolve());
  useEffect(() => void thumbsOf(session).then((known) => setChosen(known.get(run) ?? null)), [session, run]);

  /** @param {"up" | "down"} pressed */
  async function send(pressed) {
    const known = await thumbsOf(session);
    const thumb = known.get(run) === pressed ? null : pressed;
    await call("POST", route`/v1/chats/${session.id ?? ""}/feedback`, { body: { run, thumb } });
    known.set(run, thumb);
    setChosen(thumb);
  }

  return /** @type {const} */ (["up", "down"]).map((each) => {
    const press = () => (sending.current = sending.current.then(() => send(each)).catch((error) => void session.workspace.report(error)));
    return html`<${IconButton} small name=${`thumbs-${each}`} label=${t(each)} aria-pressed=${chosen === each} onClick=${press} />`;
  });
}
