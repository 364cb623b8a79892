import { endSilenceButton, forgetButton, silenceButton } from "./actions.js";
import { badge, byId, el, Pager, show } from "./dom.js";
import { dotted, duration, moment, subject } from "./format.js";
import { age, isLive, serverNow } from "./freshness.js";

/** @import { Incident, Silence, Status } from "./api.js" */

/** The kinds of incident in which the member or group still partly works. */
const MILD = ["member-stalled", "member-problem", "channel-failing"];
const FORGETTABLE = ["member-down", "member-flapping"];

const pager = new Pager(6);

/** @param {Incident} incident */
export function toneOf({ kind, resolvedAt }) {
  if (resolvedAt) {
    return "idle";
  }
  return MILD.includes(kind) ? "warn" : "bad";
}

/** @param {Incident} incident */
export function kindOf({ kind }) {
  return kind.replace(/^(member|group|gateway)-/, "").replace("-", " ");
}

/** @param {Status} status */
export function drawIncidents({ alerts }) {
  byId("incidents-panel").hidden = alerts.length === 0;
  const newestFirst = [...alerts].reverse().sort((a, b) => Number(a.silenced) - Number(b.silenced));
  const [shown, more] = pager.page("open incidents", newestFirst);
  show(byId("incidents"), el("ul", ...shown.map(incidentRow)), more);
}

/** @param {Silence[]} silences */
export function drawSilences(silences) {
  byId("silences-panel").hidden = silences.length === 0;
  const [shown, more] = pager.page("silences", silences);
  show(byId("silences"), el("ul", ...shown.map(silenceRow)), more);
}

/** @param {Incident} incident */
function incidentRow(incident) {
  const when = dotted(`Since ${moment(incident.since)}`, isLive() && age(incident.since));
  return el(
    "li.row",
    el("div.words", el("p", incident.summary), el("p.quiet", when)),
    incident.silenced ? badge("idle", "silenced") : badge(toneOf(incident), kindOf(incident)),
    el(
      "div.buttons",
      incident.group !== undefined && !incident.silenced && silenceButton(incident),
      FORGETTABLE.includes(incident.kind) && forgetButton(incident),
    ),
  );
}

/** @param {Silence} silence */
function silenceRow(silence) {
  const left = duration(Date.parse(silence.until) - serverNow());
  return el(
    "li.row",
    el(
      "div.words",
      el("p", subject(silence)),
      el("p.quiet", dotted(`Until ${moment(silence.until)}`, `${left} left`)),
    ),
    endSilenceButton(silence),
  );
}
