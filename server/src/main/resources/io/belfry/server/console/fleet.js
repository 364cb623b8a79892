import { forgetButton, silenceButton } from "./actions.js";
import { openDialog } from "./dialog.js";
import { badge, button, el, empty, input, paged, show, stateBadge } from "./dom.js";
import { dotted, moment, number, subject } from "./format.js";
import { age, isLive } from "./freshness.js";

/** @import { Group, Member } from "./api.js" */

const NO_MATCH = "No group, member or host has that in its name.";
const NO_WORKER =
  "No worker is watched yet. Start one with `belfry run --group crawlers -- your-command`, or watch a ZooKeeper path with `belfry serve --watch /path`.";

/** @type {Record<string, import("./dom.js").Tone>} */
const TONES = { up: "good", stalled: "warn", problem: "warn", persistent: "warn" };

/** @type {Group[]} */
let latest = [];

/** @param {Group[]} groups */
export function drawFleet(groups) {
  latest = groups;
  const wanted = input("filter").value.trim().toLowerCase();
  /** @param {string | undefined} text */
  const matches = (text) => text?.toLowerCase().includes(wanted);
  const found = troubledFirst(troubledFirst(groups, hasUnwell), isTroubled).flatMap((group) => {
    if (matches(group.name)) {
      return [{ group, members: group.members }];
    }
    const members = group.members.filter((member) => matches(member.name) || matches(member.host));
    return members.length > 0 ? [{ group, members }] : [];
  });
  const [shown, more] = paged("groups", 12, found);
  const onlyBelfry = groups.every(({ name }) => name === "gateways" || name === "dispatchers");
  show(
    "fleet",
    ...shown.map(({ group, members }) => groupBlock(group, members)),
    more,
    wanted !== "" && found.length === 0 && empty(NO_MATCH, isLive()),
    wanted === "" && onlyBelfry && empty(NO_WORKER, isLive()),
  );
}

/**
 * @template T
 * @param {T[]} all
 * @param {(one: T) => boolean} troubled
 */
function troubledFirst(all, troubled) {
  return [...all.filter(troubled), ...all.filter((one) => !troubled(one))];
}

/** @param {Group} group */
function isTroubled(group) {
  return (
    group.state === "unreadable" || group.alive < group.minimum || group.members.some(hasFault)
  );
}

/** @param {Group} group */
function hasUnwell(group) {
  return group.members.some(isUnwell);
}

/** @param {Member} member */
function hasFault(member) {
  return isUnwell(member) && member.state !== "persistent";
}

/** @param {Group} group */
function isCurrent(group) {
  return isLive() && group.state !== "unreadable";
}

/** @param {Member} member */
function isUnwell(member) {
  return member.state !== "up";
}

/**
 * @param {Group} group
 * @param {Member[]} members
 */
function groupBlock(group, members) {
  const [shown, more] = paged(
    `members of ${group.name}`,
    20,
    troubledFirst(troubledFirst(members, isUnwell), hasFault),
  );
  const facts = dotted(
    `${number(group.alive)} of ${number(group.members.length)} ${isCurrent(group) ? "alive" : "were alive"}`,
    group.minimum > 0 && `minimum ${number(group.minimum)}`,
    group.path,
  );
  return el(
    "div.group",
    el(
      "div.heading",
      el(
        "div",
        el("h3", group.name),
        el("span.quiet", facts),
        group.state !== "watched" && badge(group.state === "waiting" ? "idle" : "bad", group.state),
        group.state === "watched" && group.alive < group.minimum && badge("bad", "below minimum"),
        group.uncovered && badge("warn", "no channel"),
        group.silenced && badge("idle", "silenced"),
      ),
      silenceButton({ group: group.name }),
    ),
    group.note && el("p.quiet", group.note),
    el("ul.members", ...shown.map((member) => el("li", chip(group, member)))),
    more,
  );
}

/** @param {Member} member */
function toneOf({ state }) {
  return TONES[state] ?? "bad";
}

/**
 * @param {Group} group
 * @param {Member} member
 */
function chip(group, member) {
  const current = isCurrent(group);
  const state = current ? member.state : `was ${member.state}`;
  const key = JSON.stringify(["show", group.name, member.name, member.host]);
  const element = button("", `${member.name}, ${state}`, () => showMember(group.name, member), key);
  element.classList.add("member", current ? toneOf(member) : "idle");
  element.classList.toggle("unwell", isUnwell(member));
  element.title = member.name;
  const facts = dotted(
    member.state === "persistent"
      ? "persistent, cannot die"
      : isUnwell(member) && (current ? `${state} ${age(member.since)}` : state),
    member.silenced && "silenced",
  );
  element.append(el("span.name", member.name), ...(facts ? [el("small", facts)] : []));
  return element;
}

/**
 * @param {string} groupName
 * @param {Member} pressed
 */
function showMember(groupName, pressed) {
  const who = { group: groupName, member: pressed.name };
  openDialog(subject(who), () => {
    const group = latest.find(({ name }) => name === groupName);
    // Several members may share a name, and one may come back on another host.
    const named = group?.members.filter(({ name }) => name === pressed.name) ?? [];
    if (!group || named.length === 0) {
      return [empty("It is no longer listed: it left, or was replaced or forgotten.", isLive())];
    }
    const [shown, more] = paged(
      `named ${pressed.name}`,
      3,
      troubledFirst(troubledFirst(named, hasFault), ({ host }) => host === pressed.host),
    );
    const anyDown = named.some(({ state }) => state === "down");
    return [
      el("div.namesakes", ...shown.map((member) => details(member, isCurrent(group))), more),
      el("div.buttons", silenceButton(who), anyDown && forgetButton(who)),
    ];
  });
}

/**
 * @param {Member} member
 * @param {boolean} current
 */
function details(member, current) {
  return el(
    "dl",
    el("dt", "State"),
    el(
      "dd",
      stateBadge(toneOf(member), member.state, current),
      " ",
      member.silenced && badge("idle", "silenced"),
      member.state === "persistent" &&
        el("p.quiet", "Its node outlives its process, so its death would not be seen."),
    ),
    el("dt", "Since"),
    el("dd", dotted(moment(member.since), current && age(member.since))),
    el("dt", "Host"),
    el("dd", member.host ?? "unknown"),
  );
}
