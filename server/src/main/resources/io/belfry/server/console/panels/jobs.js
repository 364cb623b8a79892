import { forgetJobButton } from "../actions/forget.js";
import { silenceButton } from "../actions/silence.js";
import { moment } from "../support/clock.js";
import { badge, byId, el, empty, paged, row, show, stateBadge, words } from "../support/dom.js";
import { dotted, duration, subject } from "../support/format.js";
import { isLive } from "../support/freshness.js";
import { pageLink } from "../support/route.js";
import { label } from "../text/labels.js";
import { t } from "../text/language.js";
import { exitStatus, runbookLink } from "./facts.js";
import { outputButton } from "./output.js";
import { currentSearch } from "./search.js";

/** @import { Job, Run } from "../support/api.js" */

/** @type {Record<Job["state"], import("../support/dom.js").Tone>} */
const TONES = {
  overdue: "bad",
  failed: "bad",
  missed: "bad",
  late: "warn",
  running: "good",
  ok: "good",
  new: "idle",
};

/** @param {Job} job */
export function isFailing({ state }) {
  return TONES[state] === "bad";
}

/** @param {Job} job */
export function refOf({ group, name }) {
  return { group, member: name };
}

/** @param {Job[]} jobs */
export function foundJobs(jobs) {
  const search = currentSearch();
  return jobs.filter((job) => search.finds(subject(refOf(job))));
}

/** @param {Job[]} jobs */
export function drawJobs(jobs) {
  byId("jobs-panel").hidden = jobs.length === 0;
  const found = foundJobs(jobs).sort((a, b) => Number(isFailing(b)) - Number(isFailing(a)));
  const [shown, more] = paged(t("jobs"), 12, found);
  const none = found.length === 0 && empty(t("No job matches the search."), true);
  show("jobs", el("ul.jobs", ...shown.map(jobRow)), more, none);
}

/** @param {Job} job */
export function jobRow(job) {
  const { lastRun } = job;
  const who = refOf(job);
  const due = moment(job.nextDue);
  const timing = dotted(
    job.every ? t("Every {0}", job.every) : t("{0} in {1}", job.schedule, job.timeZone),
    job.state === "late" ? t("was due {0}", due) : t("next due {0}", due),
  );
  const runs = dotted(
    job.runningSince && t("Running since {0}", moment(job.runningSince)),
    lastRun ? outcome(lastRun) : t("No run has ended"),
  );
  return row(
    subject(who),
    words(pageLink(who, subject(who)), timing, el("p.quiet", runs)),
    job.uncovered && badge("warn", t("no channel")),
    job.silenced && badge("idle", t("silenced")),
    stateBadge(TONES[job.state], label(job.state), isLive()),
    el(
      "div.buttons",
      runbookLink(job),
      lastRun?.output && outputButton(`${subject(who)}, ${moment(lastRun.ended)}`, lastRun.output),
      !job.silenced && silenceButton(who),
      isFailing(job) && forgetJobButton(who),
    ),
  );
}

/** @param {Run} run */
function outcome(run) {
  const { started, ended } = run;
  return dotted(
    run.succeeded
      ? t("Last run succeeded {0}", moment(ended))
      : t("Last run failed {0}", moment(ended)),
    started && t("took {0}", duration(Date.parse(ended) - Date.parse(started))),
    exitStatus(run.exitStatus || undefined),
  );
}
