/** Reads `/v1/history` a page at a time, and keeps the page that is shown up to date. */

import { call, reason } from "../support/api.js";
import { button, byId, el, empty, redraw, show } from "../support/dom.js";
import { language, t } from "../text/language.js";
import { fromServer } from "../text/server.js";
import { entryRow } from "./entry.js";

/** @import { Entry, MemberRef } from "../support/api.js" */

const PAGE_SIZE = "20";

/**
 * One page of one subject's history. Turning the page makes a new one, so that a late answer
 * cannot land in the wrong place.
 * @typedef {object} View
 * @property {MemberRef} who
 * @property {string[]} cursors the `before` of each page after the first, up to this one
 * @property {boolean} [loading]
 * @property {{entries: Entry[], next?: string, note?: string}} [reply]
 * @property {string} [failure]
 */

/** @type {View | undefined} */
let view;

/** Forgets the page, so that the next visit starts with the newest entries. */
export function closeHistory() {
  view = undefined;
}

export async function refreshHistory() {
  const asked = view;
  if (!asked || asked.loading) {
    return;
  }
  const fields = { ...asked.who, before: asked.cursors.at(-1), limit: PAGE_SIZE, language };
  const query = new URLSearchParams();
  Object.entries(fields).forEach(([name, value]) => value && query.set(name, value));
  asked.loading = true;
  try {
    asked.reply = await call("GET", `v1/history?${query}`);
    asked.failure = undefined;
  } catch (failure) {
    asked.failure = reason(failure);
  }
  asked.loading = false;
  redraw();
}

/** @param {MemberRef} who */
export function drawHistory(who) {
  if (!view || view.who.group !== who.group || view.who.member !== who.member) {
    view = { who, cursors: [] };
    refreshHistory();
  }
  const { reply, failure, cursors } = view;
  const next = reply?.next;
  /**
   * @param {string} text
   * @param {string[]} to
   */
  const turnButton = (text, to) =>
    button(text, text, () => {
      view = { who, cursors: to };
      byId("history-panel").scrollIntoView();
      redraw();
      refreshHistory();
    });
  show(
    "entries",
    el("p.problem", failure && t("The history cannot be read. {0}", failure)),
    reply?.note && el("p.caution", fromServer(reply.note)),
    !reply && !failure && empty(t("Loading…"), true),
    reply?.entries.length === 0 && !failure && empty(t("Nothing is recorded."), true),
    el("ul.entries", ...(reply?.entries ?? []).map((entry) => entryRow(entry, who))),
    el(
      "div.buttons.more",
      cursors.length > 0 && turnButton(t("Newer"), cursors.slice(0, -1)),
      next && turnButton(t("Older"), [...cursors, next]),
    ),
  );
}
