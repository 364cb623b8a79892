import { testButton } from "../actions/test-channel.js";
import { badge, el, empty, row, show, stateBadge, words } from "../support/dom.js";
import { dotted, number } from "../support/format.js";
import { age, isLive } from "../support/freshness.js";
import { label } from "../text/labels.js";
import { t } from "../text/language.js";
import { fromServer } from "../text/server.js";

/** @import { Channel } from "../support/api.js" */

const NO_CHANNEL = t(
  "Alerts reach only this page and the log. Run `belfry init`, and add email, SMS or chat under `channels`.",
);

/** @type {Record<Channel["state"], import("../support/dom.js").Tone>} */
const TONES = { ok: "good", failing: "bad", limited: "warn", quiet: "idle" };

/** @param {Channel[]} channels */
export function drawChannels(channels) {
  const list = el("ul", ...channels.map(channelRow));
  show("channels", channels.length > 0 ? list : empty(NO_CHANNEL, isLive()));
}

/** @param {Channel} channel */
function channelRow(channel) {
  const facts = dotted(
    channel.type,
    channel.lastSuccess && t("sent {0} ago", age(channel.lastSuccess)),
    channel.pending > 0 && t("{0} waiting", number(channel.pending)),
  );
  return row(
    channel.name,
    words(channel.name, facts, channel.lastError && el("p.problem", fromServer(channel.lastError))),
    channel.state === "ok" && !channel.lastSuccess
      ? badge("idle", t("not tried"))
      : stateBadge(TONES[channel.state] ?? "warn", label(channel.state), isLive()),
    testButton(channel.name),
  );
}
