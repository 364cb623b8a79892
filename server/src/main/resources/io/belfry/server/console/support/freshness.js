/** How old the page's data is. Ages run on the monotonic clock, from the server's own times. */

import { t } from "../text/language.js";
import { moment, serverNow, setClock } from "./clock.js";
import { duration } from "./format.js";

/** @import { Status } from "./api.js" */

/** The server gives ZooKeeper two seconds, so an answer that takes this long is overdue. */
const OVERDUE_MILLIS = 5000;
/** Longer than any pause between two requests. */
const LIVE_MILLIS = 20_000;

/**
 * Why the page is not live.
 * @typedef {object} Staleness
 * @property {boolean} offline whether the server itself is out of reach
 * @property {string} headline
 * @property {string} detail
 * @property {string} age how old the fleet's data is, in words
 * @property {number} [asOf] the same as a time on the server's clock, if it is known
 */

/** @type {Status | undefined} */
let status;
let receivedAt = 0;
let receivedAtWall = 0;
/** @type {number | undefined} */
let requestedAt;
let failure = "";
/** @type {{time: string, at: number} | undefined} When the fleet was last known, on both clocks. */
let known;

export function noteRequest() {
  requestedAt = performance.now();
}

/** @param {string} why */
export function noteFailure(why) {
  requestedAt = undefined;
  failure = why;
}

/** @param {Status} answer */
export function noteAnswer(answer) {
  status = answer;
  setClock(answer);
  receivedAt = performance.now();
  receivedAtWall = Date.now();
  requestedAt = undefined;
  failure = "";
  const time = answer.leader ? answer.asOf : answer.watchedAt;
  if (!time) {
    known = undefined;
  } else if (time !== known?.time) {
    // Worked out once, so that a later step of the server's clock does not change the age.
    known = { time, at: receivedAt - Math.max(0, Date.parse(answer.now) - Date.parse(time)) };
  }
}

/** @param {string} time on the server's clock */
export function age(time) {
  return duration(serverNow() - Date.parse(time));
}

export function isOverdue() {
  return requestedAt !== undefined && performance.now() - requestedAt > OVERDUE_MILLIS;
}

export function isLive() {
  return staleness() === undefined;
}

/** @returns {Staleness | undefined} */
export function staleness() {
  const now = performance.now();
  // The monotonic clock may stand still while a laptop sleeps. The age is then only a lower bound.
  const slept =
    status !== undefined && Date.now() - receivedAtWall - (now - receivedAt) > LIVE_MILLIS;
  const overdue = isOverdue() || now - receivedAt > LIVE_MILLIS || slept;
  const offline = failure !== "" || overdue || !status;
  const [headline, cause] = offline
    ? [t("Offline"), failure || t("The server does not answer.")]
    : serverProblem(/** @type {Status} */ (status));
  if (!headline) {
    return undefined;
  }
  if (!known) {
    const detail = t("{0} The state of the fleet is not known.", cause);
    return { offline, headline, detail, age: t("age unknown") };
  }
  const length = duration(now - known.at);
  return {
    offline,
    headline,
    detail: t("{0} This is the fleet as of {1}.", cause, moment(known.time)),
    age: slept ? t("over {0} old", length) : t("{0} old", length),
    asOf: Date.parse(known.time),
  };
}

/**
 * @param {Status} answer
 * @returns {[string, string]} a headline and a sentence, both empty when there is none
 */
function serverProblem({ zookeeper, leader }) {
  if (zookeeper !== "connected") {
    return [t("ZooKeeper is unreachable"), t("ZooKeeper is unreachable.")];
  }
  return leader
    ? ["", ""]
    : [t("No monitor is running"), t("No monitor is running, so deaths go unreported.")];
}
