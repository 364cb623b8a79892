/** Ignores the second click of a double click, which could hit a button that has just appeared. */

const DOUBLE_TAP_MILLIS = 500;
const DOUBLE_TAP_PIXELS = 12;

/** @type {{x: number, y: number, at: number, target: Element} | undefined} */
let previous;

export function ignoreRepeatedPresses() {
  addEventListener("click", onClick, { capture: true });
  addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter") {
      event.preventDefault();
    }
  });
}

/** @param {MouseEvent} event */
function onClick(event) {
  const target = event.target instanceof Element && event.target.closest("button, a");
  // A click without a count comes from the keyboard.
  if (!target || event.detail === 0) {
    return;
  }
  // Not every touch screen counts taps, so look also for a button that has just moved there.
  const movedThere =
    previous !== undefined &&
    matchMedia("(pointer: coarse)").matches &&
    previous.target !== target &&
    event.timeStamp - previous.at < DOUBLE_TAP_MILLIS &&
    Math.hypot(event.clientX - previous.x, event.clientY - previous.y) < DOUBLE_TAP_PIXELS;
  if (event.detail > 1 || movedThere) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    previous = { x: event.clientX, y: event.clientY, at: event.timeStamp, target };
  }
}
