import { byId, el, paged, show } from "../support/dom.js";
import { dotted, number, subject } from "../support/format.js";
import { staleness } from "../support/freshness.js";
import { t } from "../text/language.js";
import { fromServer } from "../text/server.js";
import { traffic } from "./gateways.js";
import { isFailing, refOf } from "./jobs.js";

/** @import { Status } from "../support/api.js" */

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
    tile(stale ? UNKNOWN : alive, t("Members alive")),
    tile(stale ? UNKNOWN : number(down), t("Members down"), down > 0 && !stale),
    status.jobs.length > 0 &&
      tile(
        stale || status.note ? UNKNOWN : number(failing),
        t("Jobs failing"),
        failing > 0 && !stale,
      ),
    tile(atLeast(connections), t("Connections")),
    tile(atLeast(rate), t("Messages per second")),
  );
  byId("note").hidden = !status.note;
  show("note", status.note && fromServer(status.note));
  drawDatabase(status.database);
  drawUncovered(uncovered(status));
}

/**
 * Having no incident counts as healthy only if the data is live and everything is covered.
 * @param {Status} status
 * @returns {[import("../support/dom.js").Tone, string, string]}
 */
export function verdict(status) {
  const { leader, alerts, groups, jobs, note } = status;
  const stale = staleness();
  if (stale) {
    return ["bad", stale.headline, t("Any member may have died since it was last seen.")];
  }
  const watched = groups.filter(({ state }) => state === "watched").length;
  const allGroups = groups.length === 1 ? t("1 group") : t("{0} groups", number(groups.length));
  const share = watched < groups.length ? t("{0} of {1}", number(watched), allGroups) : allGroups;
  const allJobs = jobs.length === 1 ? t("1 job") : t("{0} jobs", number(jobs.length));
  const detail =
    jobs.length > 0 && !note
      ? t("{0} and {1} watched by {2}", share, allJobs, leader)
      : t("{0} watched by {1}", share, leader);
  if (alerts.length > 0) {
    const tone = alerts.every((alert) => alert.silenced || alert.ack) ? "warn" : "bad";
    const taken = alerts.filter((alert) => alert.ack).length;
    return [
      tone,
      alerts.length === 1 ? t("1 open incident") : t("{0} open incidents", number(alerts.length)),
      dotted(taken > 0 && t("{0} acknowledged", number(taken)), detail),
    ];
  }
  return [note || uncovered(status).length > 0 ? "warn" : "good", t("No open incidents"), detail];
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

/** @param {Status["database"]} database */
function drawDatabase(database) {
  byId("database").hidden = database?.state !== "unavailable";
  show(
    "database",
    el("p", t("The database is away, so the history cannot be read. Alerts still go out.")),
    el("p.quiet", database?.error),
  );
}

/** @param {string[]} names */
function drawUncovered(names) {
  const [shown, more] = paged(t("groups without a channel"), 30, names);
  byId("uncovered").hidden = names.length === 0;
  show(
    "uncovered",
    el("p", el("strong", t("No channel covers")), " ", shown.join(", ")),
    el("p.quiet", t("Alerts about these reach only this page and the log.")),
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
