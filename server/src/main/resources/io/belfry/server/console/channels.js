import { testButton } from "./actions.js";
import { badge, el, empty, show, stateBadge, words } from "./dom.js";
import { dotted, number } from "./format.js";
import { age, isLive } from "./freshness.js";

/** @import { Channel } from "./api.js" */

const NO_CHANNEL =
  "Alerts reach only this page and the log. Run `belfry init`, and add email, SMS or chat under `channels`.";

/** @type {Record<Channel["state"], [import("./dom.js").Tone, string]>} */
const STATES = {
  ok: ["good", "ok"],
  failing: ["bad", "failing"],
  limited: ["warn", "daily limit"],
};

/** @param {Channel[]} channels */
export function drawChannels(channels) {
  const list = el("ul", ...channels.map(row));
  show("channels", channels.length > 0 ? list : empty(NO_CHANNEL, isLive()));
}

/** @param {Channel} channel */
function row(channel) {
  const facts = dotted(
    channel.type,
    channel.lastSuccess && `sent ${age(channel.lastSuccess)} ago`,
    channel.pending > 0 && `${number(channel.pending)} waiting`,
  );
  return el(
    "li.row",
    words(channel.name, facts, channel.lastError && el("p.problem", channel.lastError)),
    channel.state === "ok" && !channel.lastSuccess
      ? badge("idle", "not tried")
      : stateBadge(...STATES[channel.state], isLive()),
    testButton(channel.name),
  );
}
