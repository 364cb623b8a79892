/** One entry of the history: an incident, a forgiven death, a clean leave or a job's run. */

import { ackLine, exitStatus, toldLine } from "../panels/facts.js";
import { toneOf } from "../panels/incidents.js";
import { lastLines, outputButton } from "../panels/output.js";
import { moment } from "../support/clock.js";
import { badge, el, row, words } from "../support/dom.js";
import { dotted, duration, subject } from "../support/format.js";
import { pageLink } from "../support/route.js";
import { label } from "../text/labels.js";
import { t } from "../text/language.js";

/** @import { Entry, MemberRef } from "../support/api.js" */

/**
 * @param {Entry} entry
 * @param {MemberRef} page whose page it is on
 */
export function entryRow(entry, page) {
  const { at, endedAt, summary, output, resolution } = entry;
  const name = subject(entry);
  const length = endedAt && duration(Date.parse(endedAt) - Date.parse(at));
  const what = summary ?? (page.member ? undefined : name);
  const facts = dotted(
    resolution && t("{0} after {1}", label(resolution), length),
    entry.kind === "job-run" &&
      length &&
      Date.parse(endedAt) > Date.parse(at) &&
      t("took {0}", length),
    // A summary says these itself.
    !summary && entry.host && t("host {0}", entry.host),
    !summary && exitStatus(entry.exitStatus),
  );
  const linked = entry.group && name !== subject(page);
  return row(
    entry.id,
    words(
      moment(at),
      facts,
      what && el("p", linked ? pageLink(entry, what) : what),
      toldLine(entry.told),
      ackLine(entry.ack, false),
      output && lastLines(output),
    ),
    outcome(entry),
    el("div.buttons", output && outputButton(`${name}, ${moment(at)}`, output)),
  );
}

/** @param {Entry} entry */
function outcome({ kind, succeeded, endedAt }) {
  if (kind === "job-run") {
    return succeeded ? badge("good", t("run succeeded")) : badge("bad", t("run failed"));
  }
  return badge(kind === "left" ? "idle" : toneOf({ kind, resolvedAt: endedAt }), label(kind));
}
