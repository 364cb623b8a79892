/** The bar that stays in view, and the tab's title: both say whether the page is live. */

import { zoneName } from "../support/clock.js";
import { byId, show } from "../support/dom.js";
import { dotted } from "../support/format.js";
import { staleness } from "../support/freshness.js";
import { t } from "../text/language.js";
import { verdict } from "./overview.js";

/** @param {import("../support/api.js").Status | undefined} status */
export function drawHeader(status) {
  const stale = staleness();
  show(
    "server",
    status && dotted(status.name, !status.ready && t("not ready"), `v${status.version}`),
  );
  show(
    "zone",
    status && dotted(status.access === "read" && t("Read only"), t("Times are in {0}", zoneName())),
  );
  show("live", stale ? (stale.offline ? t("Offline") : t("Stale")) : t("Live"));
  show("age", stale?.age);
  show("outage", stale?.detail);
  byId("live").className = `state ${stale ? "bad" : "good"}`;
  byId("console").classList.toggle("stale", stale !== undefined);
  byId("console").classList.toggle("offline", stale?.offline === true);
  if (stale) {
    // The age comes first, since a tab shows only the start of its title.
    document.title = dotted(`(${stale.age}) ${stale.headline}`, "Belfry");
  } else if (status) {
    document.title = dotted(status.alerts.length > 0 && verdict(status)[1], "Belfry");
  }
}
