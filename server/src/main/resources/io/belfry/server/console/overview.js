import { byId, el, paged, show } from "./dom.js";
import { count, number } from "./format.js";
import { staleness } from "./freshness.js";
import { traffic } from "./gateways.js";

/** @import { Group, Status } from "./api.js" */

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
    tile(atLeast(connections), "Connections"),
    tile(atLeast(rate), "Messages per second"),
  );
  drawUncovered(status.groups.filter((group) => group.uncovered));
}

/**
 * Having no incident counts as healthy only if the data is live and every group is covered.
 * @param {Status} status
 * @returns {[import("./dom.js").Tone, string, string]}
 */
export function verdict({ leader, alerts, groups }) {
  const stale = staleness();
  if (stale) {
    return ["bad", stale.headline, "Any member may have died since it was last seen."];
  }
  const watched = groups.filter(({ state }) => state === "watched").length;
  const share = watched < groups.length ? `${number(watched)} of ` : "";
  const detail = `${share}${count(groups.length, "group")} watched by ${leader}`;
  if (alerts.length > 0) {
    const tone = alerts.every((alert) => alert.silenced) ? "warn" : "bad";
    return [tone, count(alerts.length, "open incident"), detail];
  }
  return [groups.some((group) => group.uncovered) ? "warn" : "good", "No open incidents", detail];
}

/** @param {Group[]} groups */
function drawUncovered(groups) {
  const [shown, more] = paged("groups without a channel", 30, groups);
  byId("uncovered").hidden = groups.length === 0;
  show(
    "uncovered",
    el("p", el("strong", "No channel covers "), shown.map(({ name }) => name).join(", ")),
    el("p.quiet", "Alerts about these groups reach only this page and the log."),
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
