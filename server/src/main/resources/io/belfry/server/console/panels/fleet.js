/** Chooses the groups and members to show, and their order. */

import { empty, paged, show } from "../support/dom.js";
import { isLive } from "../support/freshness.js";
import { t } from "../text/language.js";
import { groupBlock, hasFault, isUnwell, worstFirst } from "./group.js";
import { foundJobs } from "./jobs.js";
import { currentSearch } from "./search.js";

/** @import { Group, Status } from "../support/api.js" */

const NO_MATCH = t("No group, member or host has that in its name.");
const NO_WORKER = t(
  "No worker is watched yet. Start one with `belfry run --group crawlers -- your-command`, or watch a ZooKeeper path with `belfry serve --watch /path`.",
);

/**
 * False for what is left of a group whose members have all gone for good. ZooKeeper keeps its
 * folder for a minute, or for ever if another program made it.
 * @param {Group} group
 */
export function isInUse({ members, minimum, state, path, name }) {
  const configured = path !== undefined && !name.includes(":");
  return members.length > 0 || minimum > 0 || configured || state === "unreadable";
}

/** @param {Status} status */
export function drawFleet({ groups, jobs, alerts }) {
  const search = currentSearch();
  const found = groups.flatMap((group) => {
    const members = group.members.filter(
      ({ name, host }) => search.finds(`${group.name}/${name}`) || search.finds(host),
    );
    const exact = members.filter(({ name }) => search.is(`${group.name}/${name}`));
    const rank = exact.length > 0 ? -1 : rankOf(group);
    const listed = members.length > 0 || search.finds(group.name);
    return listed ? [{ group, members, exact, rank }] : [];
  });
  const [shown, more] = paged(
    t("groups"),
    12,
    found.sort((a, b) => a.rank - b.rank),
  );
  const onlyBelfry = groups.every(({ name }) => name === "gateways" || name === "dispatchers");
  show(
    "fleet",
    ...shown.map(({ group, members, exact }) =>
      groupBlock(group, [...new Set([...exact, ...worstFirst(members)])], alerts),
    ),
    more,
    !search.empty && found.length + foundJobs(jobs).length === 0 && empty(NO_MATCH, isLive()),
    search.empty && onlyBelfry && empty(NO_WORKER, isLive()),
  );
}

/** @param {Group} group */
function rankOf({ state, alive, minimum, members }) {
  if (state === "unreadable" || alive < minimum || members.some(hasFault)) {
    return 0;
  }
  return members.some(isUnwell) ? 1 : 2;
}
