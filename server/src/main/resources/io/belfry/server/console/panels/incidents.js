import { ackButton } from "../actions/ack.js";
import { forgetButton, forgetJobButton } from "../actions/forget.js";
import { silenceButton } from "../actions/silence.js";
import { moment } from "../support/clock.js";
import { badge, byId, el, paged, row, show, words } from "../support/dom.js";
import { dotted, subject } from "../support/format.js";
import { age, isLive } from "../support/freshness.js";
import { pageLink } from "../support/route.js";
import { label } from "../text/labels.js";
import { t } from "../text/language.js";
import { ackLine, runbookLink, toldLine } from "./facts.js";
import { lastLines, outputButton } from "./output.js";

/** @import { Incident, Status } from "../support/api.js" */

/** The kinds of incident in which the member or group still partly works. */
const MILD = ["member-stalled", "member-problem", "channel-failing"];
const FORGETTABLE = ["member-down", "member-flapping"];

/** @param {{kind: string, resolvedAt?: string}} incident */
export function toneOf({ kind, resolvedAt }) {
  if (resolvedAt) {
    return "idle";
  }
  return MILD.includes(kind) ? "warn" : "bad";
}

/** @param {Incident} incident */
export function outputOf(incident) {
  const { kind, output, since } = incident;
  const source = t("{0}, {1} since {2}", subject(incident), label(kind), moment(since));
  return output && outputButton(source, output);
}

/** @param {Status} status */
export function drawIncidents({ alerts }) {
  byId("incidents-panel").hidden = alerts.length === 0;
  show("incidents", ...incidentList(t("open incidents"), alerts));
}

/**
 * Those that still need somebody come first, and among them the newest.
 * @param {string} name what the list holds
 * @param {Incident[]} alerts
 */
export function incidentList(name, alerts) {
  /** @param {Incident} incident */
  const rank = ({ silenced, ack }) => (silenced ? 2 : Number(ack !== undefined));
  const sorted = [...alerts].reverse().sort((a, b) => rank(a) - rank(b));
  const [shown, more] = paged(name, 6, sorted);
  return [el("ul.incidents", ...shown.map(incidentRow)), more];
}

/** @param {Incident} incident */
function beginning({ kind, since }) {
  if (kind === "job-missed") {
    return t("Due {0}", moment(since));
  }
  return kind === "job-overdue" ? t("Started {0}", moment(since)) : t("Since {0}", moment(since));
}

/** @param {Incident} incident */
function incidentRow(incident) {
  const { group, kind, summary, silenced } = incident;
  return row(
    incident.id,
    words(
      group ? pageLink(incident, summary) : summary,
      dotted(beginning(incident), isLive() && age(incident.since)),
      toldLine(incident.told),
      ackLine(incident.ack, true),
      incident.output && lastLines(incident.output),
    ),
    silenced ? badge("idle", t("silenced")) : badge(toneOf(incident), label(kind)),
    el(
      "div.buttons",
      ackButton(incident),
      runbookLink(incident),
      outputOf(incident),
      group !== undefined && !silenced && silenceButton(incident),
      FORGETTABLE.includes(kind) && forgetButton(incident),
      kind.startsWith("job-") && forgetJobButton(incident),
    ),
  );
}
