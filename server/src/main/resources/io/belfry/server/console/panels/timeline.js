import { moment, serverNow } from "../support/clock.js";
import { el, empty, paged, show, words } from "../support/dom.js";
import { dotted, duration, subject } from "../support/format.js";
import { isLive, staleness } from "../support/freshness.js";
import { pageLink } from "../support/route.js";
import { label } from "../text/labels.js";
import { t } from "../text/language.js";
import { outputOf, toneOf } from "./incidents.js";

/** @import { Incident, Status } from "../support/api.js" */

const NO_INCIDENT = t(
  "No incident yet. To see one, try `belfry run --group demo -- sh -c 'sleep 3; exit 1'`.",
);

const SHORTEST_MILLIS = 60_000;

/**
 * Open and recent incidents as bars on one axis, which ends at the time of the latest data.
 * @param {Status} status
 */
export function drawTimeline({ alerts, history }) {
  const all = [...alerts, ...history].sort((a, b) => Date.parse(b.since) - Date.parse(a.since));
  if (all.length === 0) {
    show("timeline", empty(NO_INCIDENT, isLive()));
    return;
  }
  const [shown, more] = paged(t("of the timeline"), 8, all);
  const now = Math.max(staleness()?.asOf ?? serverNow(), Date.parse(all[0].since));
  const start = Math.min(now - SHORTEST_MILLIS, Date.parse(shown[shown.length - 1].since));
  show(
    "timeline",
    el(
      "div.axis.quiet",
      el("div", el("span", moment(start)), el("span", isLive() ? t("now") : moment(now))),
    ),
    el("ul", ...shown.map((incident) => span(incident, start, now))),
    more,
  );
}

/**
 * @param {Incident} incident
 * @param {number} start
 * @param {number} now
 */
function span(incident, start, now) {
  const from = Date.parse(incident.since);
  const to = incident.resolvedAt ? Date.parse(incident.resolvedAt) : now;
  const share = (/** @type {number} */ millis) => `${(100 * Math.max(0, millis)) / (now - start)}%`;
  const bar = el(`div.${toneOf(incident)}`);
  bar.style.width = share(to - from);
  // Keeps the bar inside its row, even at its minimum width.
  bar.style.right = `min(${share(now - to)}, 100% - 0.6rem)`;
  // An overdue job's incident begins with its run, not with its deadline.
  const what =
    incident.kind === "job-overdue"
      ? t("overdue run of {0}", duration(to - from))
      : t("{0} for {1}", label(incident.kind), duration(to - from));
  const facts = dotted(moment(from), what, incident.resolution && label(incident.resolution));
  // An open incident has its button in the list above.
  const output = incident.resolvedAt && outputOf(incident);
  const name = incident.group ? pageLink(incident, subject(incident)) : subject(incident);
  const row = el("li.span", words(name, facts, output), el("div.track", bar));
  row.title = incident.summary;
  return row;
}
