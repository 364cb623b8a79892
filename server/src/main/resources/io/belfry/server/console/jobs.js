import { forgetJobButton, silenceButton } from "./actions.js";
import { badge, byId, el, paged, show, stateBadge, words } from "./dom.js";
import { dotted, duration, moment, subject } from "./format.js";
import { isLive } from "./freshness.js";
import { outputButton } from "./output.js";

/** @import { Job, Run } from "./api.js" */

/** @type {Record<Job["state"], import("./dom.js").Tone>} */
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
export function drawJobs(jobs) {
  byId("jobs-panel").hidden = jobs.length === 0;
  const failingFirst = [...jobs].sort((a, b) => Number(isFailing(b)) - Number(isFailing(a)));
  const [shown, more] = paged("jobs", 12, failingFirst);
  show("jobs", el("ul", ...shown.map(row)), more);
}

/** @param {Job} job */
function row(job) {
  const { lastRun } = job;
  const who = refOf(job);
  const timing = dotted(
    job.every ? `Every ${job.every}` : `${job.schedule} in ${job.timeZone}`,
    `${job.state === "late" ? "was" : "next"} due ${moment(job.nextDue)}`,
  );
  const runs = dotted(
    job.runningSince && `Running since ${moment(job.runningSince)}`,
    lastRun ? outcome(lastRun) : "No run has ended",
  );
  return el(
    "li.row",
    words(subject(who), timing, el("p.quiet", runs)),
    job.uncovered && badge("warn", "no channel"),
    job.silenced && badge("idle", "silenced"),
    stateBadge(TONES[job.state], job.state, isLive()),
    el(
      "div.buttons",
      lastRun?.output && outputButton(`${subject(who)}, ${moment(lastRun.ended)}`, lastRun.output),
      !job.silenced && silenceButton(who),
      isFailing(job) && forgetJobButton(who),
    ),
  );
}

/** @param {Run} run */
function outcome({ started, ended, succeeded, exitStatus }) {
  return dotted(
    `Last run ${succeeded ? "succeeded" : "failed"} ${moment(ended)}`,
    started && `took ${duration(Date.parse(ended) - Date.parse(started))}`,
    Boolean(exitStatus) && `exit status ${exitStatus}`,
  );
}
