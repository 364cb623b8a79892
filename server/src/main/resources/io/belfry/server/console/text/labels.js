/** The API's states, kinds and resolutions in words. */

import { t } from "./language.js";

/** @type {Record<string, string>} */
const LABELS = {
  up: t("up"),
  down: t("down"),
  flapping: t("flapping"),
  unreachable: t("unreachable"),
  stalled: t("stalled"),
  problem: t("problem"),
  persistent: t("persistent"),
  waiting: t("waiting"),
  unreadable: t("unreadable"),
  overdue: t("overdue"),
  failed: t("failed"),
  missed: t("missed"),
  running: t("running"),
  late: t("late"),
  new: t("new"),
  ok: t("ok"),
  failing: t("failing"),
  limited: t("daily limit"),
  quiet: t("quiet hours"),
  ready: t("ready"),
  "not-ready": t("not ready"),
  draining: t("draining"),
  "below-minimum": t("below minimum"),
  "zookeeper-unreachable": t("no ZooKeeper"),
  "state-lost": t("state lost"),
  "channel-failing": t("channel failing"),
  forgiven: t("back within grace"),
  left: t("left cleanly"),
  recovered: t("recovered"),
  replaced: t("replaced"),
  forgotten: t("forgotten"),
  closed: t("closed"),
  dropped: t("dropped"),
  unknown: t("end unknown"),
};

/** @param {string} name one from a later release shows as it is */
export function label(name) {
  return LABELS[name.replace(/^(member|group|gateway|job)-/, "")] ?? name;
}
