import { byId, el, paged, show } from "./dom.js";
import { count, number, subject } from "./format.js";
import { staleness } from "./freshness.js";
import { traffic } from "./gateways.js";
import { isFailing, refOf } from "./jobs.js";

/** @import { Status } from "./api.js" */

const UNKNOWN = "?";

/** @param {Status} status */
export function drawOverview(status) {
  const readable = status.groups.filter(({ state }) => state !== "unreadable");
  const alive =
    number(readable.reduce((sum, group) => sum + group.alive, 0)) +
    (readable.length < status.groups.length ? "+" : "");
  const down = status.groups
    .flatMap((group) => group.members)
    .filter(({ state }) => state === "down").length;
  const failing = status.jobs.filter(isFailing).length;
  const { connections, rate, complete } = traffic(status);
  const [tone, headline, detail] = verdict(status);
  const stale = staleness();
  /** @param {number | undefined} value from the gateways that answer */
  const atLeast = (value) =>
    value === undefined || stale?.offline ? UNKNOWN : number(value) + (complete ? "" : "+");
  show(
    "overview",
    el(`div.card.verdict.${tone}`, el("strong", headline), el("p.quiet", detail)),
    tile(stale ? UNKNOWN : alive, "Members alive"),
    tile(stale ? UNKNOWN : number(down), "Members down", down > 0 && !stale),
    status.jobs.length > 0 &&
      tile(stale || status.note ? UNKNOWN : number(failing), "Jobs failing", failing > 0 && !stale),
    tile(atLeast(connections), "Connections"),
    tile(atLeast(rate), "Messages per second"),
  );
  byId("note").hidden = !status.note;
  show("note", status.note);
  drawUncovered(uncovered(status));
}

/**
 * Having no incident counts as healthy only if the data is live and everything is covered.
 * @param {Status} status
 * @returns {[import("./dom.js").Tone, string, string]}
 */
export function verdict(status) {
  const { leader, alerts, groups, jobs, note } = status;
  const stale = staleness();
  if (stale) {
    return ["bad", stale.headline, "Any member may have died since it was last seen."];
  }
  const watched = groups.filter(({ state }) => state === "watched").length;
  const share = watched < groups.length ? `${number(watched)} of ` : "";
  const andJobs = jobs.length > 0 && !note ? ` and ${count(jobs.length, "job")}` : "";
  const detail = `${share}${count(groups.length, "group")}${andJobs} watched by ${leader}`;
  if (alerts.length > 0) {
    const tone = alerts.every((alert) => alert.silenced) ? "warn" : "bad";
    return [tone, count(alerts.length, "open incident"), detail];
  }
  return [note || uncovered(status).length > 0 ? "warn" : "good", "No open incidents", detail];
}

/**
 * The names of the groups and jobs that no channel covers.
 * @param {Status} status
 */
function uncovered({ groups, jobs }) {
  return [
    ...groups.filter((group) => group.uncovered).map(({ name }) => name),
    ...jobs.filter((job) => job.uncovered).map((job) => subject(refOf(job))),
  ];
}

/** @param {string[]} names */
function drawUncovered(names) {
  const [shown, more] = paged("groups without a channel", 30, names);
  byId("uncovered").hidden = names.length === 0;
  show(
    "uncovered",
    el("p", el("strong", "No channel covers "), shown.join(", ")),
    el("p.quiet", "Alerts about these reach only this page and the log."),
    more,
  );
}

/**
 * @param {string} value
 * @param {string} label
 */
function tile(value, label, bad = false) {
  return el(bad ? "div.card.bad" : "div.card", el("strong", value), el("p.quiet", label));
}
