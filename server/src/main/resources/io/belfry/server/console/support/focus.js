/** Keeps the keyboard's place when the focused button goes away, as most do once they are used. */

import { byId, successor } from "./dom.js";

/** @type {HTMLElement[]} What last had the focus outside the dialog, then its row and panel. */
let trail = [];

export function trackFocus() {
  byId("console").addEventListener("focusin", (event) => {
    trail = event
      .composedPath()
      .filter((node) => node instanceof HTMLElement)
      .filter((element, i) => i === 0 || element.hasAttribute("tabindex"));
  });
  byId("dialog").addEventListener("close", restoreFocus);
}

/** It never gives the focus to another button: a second Enter would press that. */
export function restoreFocus() {
  const active = document.activeElement;
  const lost = active === null || active === document.body || !isShown(active);
  if (!lost || trail.length === 0 || isShown(trail[0]) || document.querySelector("dialog[open]")) {
    return;
  }
  const container = trail.find(isShown);
  if (container) {
    const gone = trail.slice(0, trail.indexOf(container));
    const redrawn = gone.map((element) => successor(element, container));
    (redrawn.find((one) => one && isShown(one)) ?? container).focus({ preventScroll: true });
  }
}

/** @param {Element} element */
function isShown(element) {
  return element.getClientRects().length > 0;
}
