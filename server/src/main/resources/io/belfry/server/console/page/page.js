/** The page of one member, job or group: how it is now, above its history. */

import { forgetButton } from "../actions/forget.js";
import { silenceButton, silenceHostButton } from "../actions/silence.js";
import { runbookLink } from "../panels/facts.js";
import { alertName, groupBlock, isCurrent, memberTone, worstFirst } from "../panels/group.js";
import { incidentList } from "../panels/incidents.js";
import { jobRow } from "../panels/jobs.js";
import { moment } from "../support/clock.js";
import { badge, byId, el, empty, paged, show, stateBadge } from "../support/dom.js";
import { dotted, subject } from "../support/format.js";
import { age, isLive } from "../support/freshness.js";
import { pageLink } from "../support/route.js";
import { label } from "../text/labels.js";
import { t } from "../text/language.js";
import { drawHistory } from "./history.js";

/** @import { Group, Incident, Member, MemberRef, Status } from "../support/api.js" */
/** @import { Child } from "../support/dom.js" */

const GONE = t("It is no longer listed: it left, or was replaced or forgotten.");

/**
 * @param {MemberRef} who
 * @param {Status} status
 */
export function drawPage(who, status) {
  const { group: groupName, member: name } = who;
  const group = status.groups.find((one) => one.name === groupName);
  const jobs = status.jobs.filter((job) => job.group === groupName && (!name || job.name === name));
  const inGroup = status.alerts.filter((alert) => groupName && alert.group === groupName);
  const open = inGroup.filter((alert) => !name || alert.member === name);

  const title = name ? [pageLink({ group: groupName }, groupName), `/${name}`] : [groupName];
  show("page-title", ...(groupName ? title : [t("History")]));

  const members =
    group &&
    (name
      ? namesakes(group, name, inGroup)
      : [groupBlock(group, worstFirst(group.members), inGroup)]);
  const [shownJobs, moreJobs] = paged(t("jobs"), 12, jobs);
  byId("page-state").hidden = !groupName;
  show(
    "page-state",
    ...(members ?? []),
    jobs.length > 0 && el("ul.jobs", ...shownJobs.map(jobRow)),
    moreJobs,
    !members && jobs.length === 0 && empty(GONE, isLive()),
  );

  byId("page-incidents-panel").hidden = open.length === 0;
  show("page-incidents", ...incidentList(t("incidents of {0}", subject(who)), open));
  show(
    "history-title",
    name && jobs.length > 0
      ? t("Runs and incidents")
      : groupName
        ? t("History")
        : t("Newest first"),
  );
  drawHistory(who);
}

/**
 * Several members may share a name, and one may come back on another host.
 * @param {Group} group
 * @param {string} name
 * @param {Incident[]} alerts
 * @returns {Child[] | undefined} absent if none has it
 */
function namesakes(group, name, alerts) {
  const named = group.members.filter((one) => one.name === name || alertName(one, alerts) === name);
  if (named.length === 0) {
    return undefined;
  }
  const who = { group: group.name, member: name };
  const [shown, more] = paged(t("named {0}", name), 3, worstFirst(named));
  const hosts = new Set(named.map(({ host }) => host));
  return [
    el("div.namesakes", ...shown.map((member) => details(member, isCurrent(group))), more),
    el(
      "div.buttons",
      runbookLink(group),
      silenceButton(who),
      hosts.size === 1 && named[0].host && silenceHostButton(named[0].host),
      named.some(({ state }) => state === "down") && forgetButton(who),
    ),
  ];
}

/**
 * @param {Member} member
 * @param {boolean} current
 */
function details(member, current) {
  return el(
    "dl",
    el("dt", t("State")),
    el(
      "dd",
      stateBadge(memberTone(member), label(member.state), current),
      " ",
      member.silenced && badge("idle", t("silenced")),
      member.state === "persistent" &&
        el("p.quiet", t("Its node outlives its process, so its death would not be seen.")),
    ),
    el("dt", t("Since")),
    el("dd", dotted(moment(member.since), current && age(member.since))),
    el("dt", t("Host")),
    el("dd", member.host ?? t("unknown")),
  );
}
