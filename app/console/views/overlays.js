/**
 * Dialogs and popovers. They are the browser's own, which see to the focus and to Escape.
 *
 * @import { Children } from "../lib/ui.js"
 */

import { html, styles } from "../lib/ui.js";
import { common } from "../lib/words.js";
import { useId, useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
import { IconButton } from "./parts.js";

styles(import.meta.url);

/**
 * Open for as long as it is drawn. `bare` leaves the heading out. With `unsaved`, a click beside it does not close it.
 * @param {{title: string, close: () => void, kind?: string, bare?: boolean, unsaved?: boolean, aside?: Children, children: Children}} props
 */
export function Dialog({ title, close, kind = "", bare, unsaved, aside, children }) {
  const ref = useRef(/** @type {HTMLDialogElement | null} */ (null));
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  const outside = (/** @type {MouseEvent} */ event) => event.target === ref.current && event.detail < 2 && !unsaved && close();
  return html`<dialog ref=${ref} class="dialog ${kind}" aria-label=${title} onClose=${close} onMouseDown=${outside}>
    ${!bare && html`<div class="dialog-head"><h2 class="clip">${title}</h2>${aside}<span class="grow"></span><${IconButton} name="x" label=${common("close")} onClick=${close} /></div>`}
    ${children}
  </dialog>`;
}

/** A button, and the panel that it opens. @param {{face: Children, children: (close: () => void) => Children}} props */
export function Popover({ face, children, ...rest }) {
  const id = useId();
  const button = useRef(/** @type {HTMLElement | null} */ (null));
  const [place, setPlace] = useState(/** @type {object | null} */ (null));
  const toggle = (/** @type {ToggleEvent} */ event) => {
    const box = button.current?.getBoundingClientRect();
    if (event.newState === "closed" || !box) return setPlace(null);
    const vertical = box.top < innerHeight / 2 ? { top: `${box.bottom + 6}px` } : { bottom: `${innerHeight - box.top + 6}px` };
    const horizontal = box.left < innerWidth / 2 ? { left: `${box.left}px` } : { right: `${innerWidth - box.right}px` };
    setPlace({ ...vertical, ...horizontal });
  };
  return html`<button ref=${button} type="button" popovertarget=${id} ...${rest}>${face}</button>
    <div id=${id} class="popover" popover="auto" style=${place ?? {}} onbeforetoggle=${toggle}>
      ${place && children(() => document.getElementById(id)?.hidePopover())}
    </div>`;
}
