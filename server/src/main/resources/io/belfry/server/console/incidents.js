import { endSilenceButton, forgetButton, forgetJobButton, silenceButton } from "./actions.js";
import { badge, byId, el, paged, show, words } from "./dom.js";
import { dotted, duration, moment, subject } from "./format.js";
import { age, isLive, serverNow } from "./freshness.js";
import { lastLines, outputButton } from "./output.js";

/** @import { Incident, Silence, Status } from "./api.js" */

/** The kinds of incident in which the member or group still partly works. */
const MILD = ["member-stalled", "member-problem", "channel-failing"];
const FORGETTABLE = ["member-down", "member-flapping"];
/** @type {Record<string, string>} What `since` is, where it is not the start of the fault. */
const BEGINNINGS = { "job-missed": "Due", "job-overdue": "Started" };

/** @param {Incident} incident */
export function toneOf({ kind, resolvedAt }) {
  if (resolvedAt) {
    return "idle";
  }
  return MILD.includes(kind) ? "warn" : "bad";
}

/** @param {Incident} incident */
export function kindOf({ kind }) {
  return kind.replace(/^(member|group|gateway|job)-/, "").replace("-", " ");
}

/** @param {Incident} incident */
export function outputOf(incident) {
  const { output, since } = incident;
  return (
    output &&
    outputButton(`${subject(incident)}, ${kindOf(incident)} since ${moment(since)}`, output)
  );
}

/** @param {Status} status */
export function drawIncidents({ alerts }) {
  byId("incidents-panel").hidden = alerts.length === 0;
  const newestFirst = [...alerts].reverse().sort((a, b) => Number(a.silenced) - Number(b.silenced));
  const [shown, more] = paged("open incidents", 6, newestFirst);
  show("incidents", el("ul", ...shown.map(incidentRow)), more);
}

/** @param {Silence[]} silences */
export function drawSilences(silences) {
  byId("silences-panel").hidden = silences.length === 0;
  const [shown, more] = paged("silences", 6, silences);
  show("silences", el("ul", ...shown.map(silenceRow)), more);
}

/** @param {Incident} incident */
function incidentRow(incident) {
  const when = dotted(
    `${BEGINNINGS[incident.kind] ?? "Since"} ${moment(incident.since)}`,
    isLive() && age(incident.since),
  );
  return el(
    "li.row",
    words(incident.summary, when, incident.output && lastLines(incident.output)),
    incident.silenced ? badge("idle", "silenced") : badge(toneOf(incident), kindOf(incident)),
    el(
      "div.buttons",
      outputOf(incident),
      incident.group !== undefined && !incident.silenced && silenceButton(incident),
      FORGETTABLE.includes(incident.kind) && forgetButton(incident),
      incident.kind.startsWith("job-") && forgetJobButton(incident),
    ),
  );
}

/** @param {Silence} silence */
function silenceRow(silence) {
  const left = duration(Date.parse(silence.until) - serverNow());
  const when = dotted(`Until ${moment(silence.until)}`, `${left} left`);
  return el("li.row", words(subject(silence), when), endSilenceButton(silence));
}
