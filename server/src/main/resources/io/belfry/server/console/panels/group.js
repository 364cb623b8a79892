/** One group: its heading, its buttons and its members. */

import { ackGroupButton } from "../actions/ack.js";
import { forgetGroupButton } from "../actions/forget.js";
import { silenceButton } from "../actions/silence.js";
import { badge, el, paged } from "../support/dom.js";
import { dotted, number } from "../support/format.js";
import { age, isLive } from "../support/freshness.js";
import { pageLink } from "../support/route.js";
import { label } from "../text/labels.js";
import { t } from "../text/language.js";
import { fromServer } from "../text/server.js";
import { runbookLink } from "./facts.js";

/** @import { Group, Incident, Member } from "../support/api.js" */

/** @type {Record<string, import("../support/dom.js").Tone>} */
const TONES = { up: "good", stalled: "warn", problem: "warn", persistent: "warn" };

/** A longer name would wrap in a narrow column. */
const SHORT_NAME = 16;

/** @param {Member} member */
export function isUnwell(member) {
  return member.state !== "up";
}

/** @param {Member} member */
export function hasFault(member) {
  return isUnwell(member) && member.state !== "persistent";
}

/** @param {Member[]} members */
export function worstFirst(members) {
  /** @param {Member} member */
  const gravity = (member) => Number(isUnwell(member)) + Number(hasFault(member));
  return [...members].sort((a, b) => gravity(b) - gravity(a));
}

/** @param {Member} member */
export function memberTone({ state }) {
  return TONES[state] ?? "bad";
}

/** @param {Group} group */
export function isCurrent(group) {
  return isLive() && group.state !== "unreadable";
}

/**
 * The name under which a member's alerts are. A default name is new at each start, so a crash loop
 * is under `host-*`.
 * @param {Member} member
 * @param {Incident[]} alerts its group's
 */
export function alertName({ name, host, state }, alerts) {
  const shared = `${host}-*`;
  const looping = state === "flapping" && name.startsWith(`${host}-`);
  return looping && alerts.some(({ member }) => member === shared) ? shared : name;
}

/**
 * @param {Group} group
 * @param {Member[]} members in the order to show
 * @param {Incident[]} allAlerts
 */
export function groupBlock(group, members, allAlerts) {
  const { name, state, alive, minimum } = group;
  const alerts = allAlerts.filter((alert) => alert.group === name);
  const [shown, more] = paged(t("members of {0}", name), 20, members);
  const counts = [number(alive), number(group.members.length)];
  const facts = dotted(
    isCurrent(group) ? t("{0} of {1} alive", ...counts) : t("{0} of {1} were alive", ...counts),
    minimum > 0 && t("minimum {0}", number(minimum)),
    group.path,
  );
  const vanished = state === "waiting" && name.includes(":") && alerts.length > 0;
  const list = el("ul.members", ...shown.map((member) => el("li", chip(group, member, alerts))));
  list.classList.toggle(
    "long",
    shown.some((member) => member.name.length > SHORT_NAME),
  );
  const block = el(
    "div.group",
    el(
      "div.heading",
      el(
        "div",
        el("h3", pageLink({ group: name }, name)),
        el("span.quiet", facts),
        state !== "watched" && badge(state === "waiting" ? "idle" : "bad", label(state)),
        state === "watched" && alive < minimum && badge("bad", t("below minimum")),
        group.uncovered && badge("warn", t("no channel")),
        group.silenced && badge("idle", t("silenced")),
      ),
      el(
        "div.buttons",
        runbookLink(group),
        alerts.filter(({ ack }) => !ack).length > 1 && ackGroupButton(name),
        (vanished || group.members.some((one) => one.state === "down")) && forgetGroupButton(name),
        silenceButton({ group: name }),
      ),
    ),
    group.note && el("p.quiet", fromServer(group.note)),
    list,
    more,
  );
  block.dataset.key = name;
  block.tabIndex = -1;
  return block;
}

/**
 * @param {Group} group
 * @param {Member} member
 * @param {Incident[]} alerts
 */
function chip(group, member, alerts) {
  const current = isCurrent(group);
  const state = current ? label(member.state) : t("was {0}", label(member.state));
  const facts = dotted(
    member.state === "persistent"
      ? t("persistent, cannot die")
      : isUnwell(member) && (current ? `${state} ${age(member.since)}` : state),
    member.silenced && t("silenced"),
  );
  const element = pageLink(
    { group: group.name, member: alertName(member, alerts) },
    el("span.name", member.name),
    facts && el("small", facts),
  );
  element.ariaLabel = `${member.name}, ${state}`;
  element.classList.add("member", current ? memberTone(member) : "idle");
  element.classList.toggle("unwell", isUnwell(member));
  return element;
}
