/** Builds the page from nodes, never from markup, so that any name stays text. */

import { t } from "../text/language.js";

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function input(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @param {string} selector a tag and its classes, such as "p.quiet"
 * @param {...Child} children
 */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.filter((child) => child !== false && child != null));
  return element;
}

/** @type {Set<string>} The actions under way. A button may be drawn anew meanwhile. */
const pending = new Set();

/**
 * @param {string} text
 * @param {string} label its whole name, for a screen reader
 * @param {() => unknown} action while a promise that this returns is pending, clicks do nothing
 * @param {string} key what it acts on, where labels could be alike; buttons may share one
 */
export function button(text, label, action, key = label) {
  const element = el("button", text);
  element.ariaLabel = label;
  element.ariaBusy = pending.has(key) ? "true" : null;
  element.dataset.key = key;
  element.onclick = async () => {
    const work = pending.has(key) ? undefined : action();
    if (work instanceof Promise) {
      pending.add(key);
      redraw();
      await work.finally(() => pending.delete(key));
      redraw();
    }
  };
  return element;
}

/**
 * @param {string} href
 * @param {...Child} children
 */
export function link(href, ...children) {
  const element = el("a", ...children);
  element.setAttribute("href", href);
  element.dataset.key = href;
  return element;
}

/**
 * A row of a list. It takes the focus when the button that had it goes away.
 * @param {string} key what the row is about
 * @param {...Child} children
 */
export function row(key, ...children) {
  const element = el("li.row", ...children);
  element.dataset.key = key;
  element.tabIndex = -1;
  return element;
}

export function redraw() {
  dispatchEvent(new Event("redraw"));
}

/** @typedef {"good" | "warn" | "bad" | "idle"} Tone */

/**
 * @param {Tone} tone
 * @param {string} text
 */
export function badge(tone, text) {
  return el(`span.state.${tone}`, text);
}

/**
 * @param {Tone} tone
 * @param {string} state
 * @param {boolean} current false if it is only the last state that was seen
 */
export function stateBadge(tone, state, current) {
  return current ? badge(tone, state) : badge("idle", t("was {0}", state));
}

/**
 * The text of a row in a list.
 * @param {Child} title
 * @param {string} facts
 * @param {...Child} notes
 */
export function words(title, facts, ...notes) {
  return el("div.words", el("p", title), el("p.quiet", facts), ...notes);
}

/**
 * @param {string} text what to do next; `backticks` mark a command
 * @param {boolean} known whether the list is known to be empty now
 */
export function empty(text, known) {
  if (!known) {
    return el("p.empty", t("Not known just now."));
  }
  return el("p.empty", ...text.split("`").map((part, i) => (i % 2 ? el("code", part) : part)));
}

/**
 * Makes the element's children look like these. Nodes that are already there are updated in place,
 * so that a refresh takes away no selection or half-finished click, a screen reader repeats no
 * words, and the focus stays on the same button: it must never pass to another member's.
 * @param {string} id
 * @param {...Child} children
 */
export function show(id, ...children) {
  const target = byId(id);
  const focused = target.contains(document.activeElement) && document.activeElement;
  patchChildren(target, el("div", ...children));
  if (focused instanceof HTMLElement && !focused.isConnected) {
    successor(focused, target)?.focus({ preventScroll: true });
  }
}

/**
 * The element that has been drawn in the place of this one, if any.
 * @param {HTMLElement} element
 * @param {Element} within
 */
export function successor(element, within) {
  const keyed = /** @type {HTMLElement[]} */ ([...within.querySelectorAll("[data-key]")]);
  return keyed.find((one) => identity(one) === identity(element));
}

/** @param {HTMLElement} element */
function identity({ ariaLabel, dataset }) {
  return `${ariaLabel}\n${dataset.key}`;
}

/**
 * @param {HTMLElement} target
 * @param {HTMLElement} wanted
 */
function patchChildren(target, wanted) {
  const present = [...target.childNodes];
  const next = [...wanted.childNodes];
  present.slice(next.length).forEach((node) => node.remove());
  next.forEach((node, i) => (i < present.length ? patch(present[i], node) : target.append(node)));
}

/**
 * @param {ChildNode} node
 * @param {ChildNode} wanted
 */
function patch(node, wanted) {
  if (
    node instanceof HTMLElement &&
    wanted instanceof HTMLElement &&
    node.tagName === wanted.tagName &&
    identity(node) === identity(wanted)
  ) {
    node.ariaBusy = wanted.ariaBusy;
    node.className = wanted.className;
    node.title = wanted.title;
    node.style.cssText = wanted.style.cssText;
    node.onclick = wanted.onclick;
    node.onsubmit = wanted.onsubmit;
    patchChildren(node, wanted);
  } else if (!node.isEqualNode(wanted)) {
    node.replaceWith(wanted);
  }
}

/** @type {Map<string, number>} How many more than its first page each list shows. */
const extra = new Map();

/**
 * Takes the start of a long list, and more on request: the page stays small for any fleet.
 * @template T
 * @param {string} name what the list holds, which also tells lists apart
 * @param {number} size of the first page
 * @param {T[]} all
 * @returns {[T[], Child]} what to show, and the button for more
 */
export function paged(name, size, all) {
  const limit = size + (extra.get(name) ?? 0);
  const rest = all.length - limit;
  const more = () => {
    extra.set(name, limit * 3);
    redraw();
  };
  const text = t("Show more ({0})", rest.toLocaleString("en"));
  return [
    all.slice(0, limit),
    rest > 0 && el("p.more", button(text, t("Show more {0}", name), more)),
  ];
}
