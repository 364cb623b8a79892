/** The lines that incidents, jobs and the history share. */

import { moment } from "../support/clock.js";
import { el, link } from "../support/dom.js";
import { dotted } from "../support/format.js";
import { t } from "../text/language.js";

/** @import { Ack, Told } from "../support/api.js" */

/** @type {Record<number, string>} The signals whose numbers are the same on every system. */
const SIGNALS = {
  1: "SIGHUP",
  2: "SIGINT",
  3: "SIGQUIT",
  6: "SIGABRT",
  9: "SIGKILL",
  11: "SIGSEGV",
  13: "SIGPIPE",
  15: "SIGTERM",
};

/** @param {number | undefined} status */
export function exitStatus(status) {
  if (status === undefined) {
    return undefined;
  }
  const signal = SIGNALS[status - 128];
  return t("exit status {0}", signal ? `${status} (${signal})` : status);
}

/**
 * @param {Ack | undefined} ack
 * @param {boolean} open whether the incident is
 */
export function ackLine(ack, open) {
  if (!ack) {
    return undefined;
  }
  const [who, at] = [ack.by ?? t("Somebody"), moment(ack.at)];
  const taken = open
    ? t("{0} is on it, from {1} until {2}", who, at, moment(ack.until))
    : t("{0} took it at {1}", who, at);
  return el("p.ack", dotted(taken, ack.note));
}

/** @param {Told[] | undefined} told absent if it is not known */
export function toldLine(told) {
  if (!told) {
    return undefined;
  }
  /** @param {Told["status"]} wanted */
  const list = (wanted) =>
    told
      .filter(({ status }) => status === wanted)
      .map(({ channel, at }) => `${channel} ${moment(at)}`)
      .join(", ");
  const [firing, resolved] = [list("firing"), list("resolved")];
  const text = dotted(
    firing && t("Told: {0}", firing),
    resolved && t("Told of its end: {0}", resolved),
  );
  return el("p.quiet.told", text || t("No channel has been told"));
}

/** @param {{runbook?: string}} owner */
export function runbookLink({ runbook }) {
  if (!runbook || !/^https?:/i.test(runbook)) {
    return undefined;
  }
  const properties = { className: "button", target: "_blank", rel: "noopener noreferrer" };
  return Object.assign(link(runbook, t("Runbook")), properties);
}
