import { byId, el, empty, paged, show, stateBadge, words } from "../support/dom.js";
import { dotted, number } from "../support/format.js";
import { staleness } from "../support/freshness.js";
import { label } from "../text/labels.js";
import { t } from "../text/language.js";
import { colour, Plot } from "./plot.js";

/** @import { Gateway, Status } from "../support/api.js" */

const NO_GATEWAY = t(
  "No gateway is running. To push messages, start one with `belfry serve --roles gateway,dispatcher`.",
);

/** @type {Record<string, import("../support/dom.js").Tone>} */
const TONES = { ready: "good", unreachable: "bad" };

/** Totals are as old as the last probe, so a rate over a shorter time would be unstable. */
const RATE_MILLIS = 8000;

const connectionsPlot = new Plot("connections-plot");
const ratePlot = new Plot("rate-plot");

/** @type {{millis: number, totals: Map<string, number>}[]} */
let readings = [];
/** @type {Map<string, number>} messages a second, by gateway */
let rates = new Map();

/**
 * Takes one reading. The server gives totals, so a rate needs an earlier one.
 * @param {Gateway[]} gateways
 */
export function sampleGateways(gateways) {
  const millis = performance.now();
  const answering = gateways.filter(answers);
  readings = readings.filter(
    (reading, i) => millis - reading.millis < RATE_MILLIS || i === readings.length - 1,
  );
  rates = new Map();
  for (const { name, sent } of answering) {
    // A total that fell means that the gateway restarted.
    const before = readings.find(({ totals }) => (totals.get(name) ?? Infinity) <= sent);
    if (before) {
      rates.set(name, ((sent - Number(before.totals.get(name))) * 1000) / (millis - before.millis));
    }
  }
  readings.push({ millis, totals: new Map(answering.map(({ name, sent }) => [name, sent])) });
  connectionsPlot.add(new Map(answering.map(({ name, connections }) => [name, connections])));
  ratePlot.add(rates);
}

/**
 * Sums over the gateways that answer. A sum is absent if none has given a figure.
 * @param {Status} status
 */
export function traffic({ gateways, zookeeper }) {
  const answering = gateways.filter(answers);
  const complete = zookeeper === "connected" && answering.length === gateways.length;
  /** @param {number[]} values */
  const sum = (values) =>
    values.length > 0 || (complete && gateways.length === 0)
      ? values.reduce((total, value) => total + value, 0)
      : undefined;
  return {
    connections: sum(answering.map((gateway) => gateway.connections)),
    rate: sum([...rates.values()]),
    complete,
  };
}

/** @param {Status} status */
export function drawGateways({ gateways, zookeeper }) {
  byId("plots").hidden = gateways.length === 0;
  if (gateways.length === 0) {
    show("gateways", empty(NO_GATEWAY, zookeeper === "connected" && !staleness()?.offline));
    return;
  }
  const [shown, more] = paged(t("gateways"), 6, gateways);
  show("gateways", el("ul", ...shown.map(row)), more);
  const names = shown.map((gateway) => gateway.name);
  connectionsPlot.draw(names);
  ratePlot.draw(names);
}

/** @param {Gateway} gateway */
function answers({ state }) {
  return state === "ready" || state === "not-ready";
}

/**
 * @param {Gateway} gateway
 * @param {number} index
 */
function row(gateway, index) {
  const swatch = el("span.swatch");
  swatch.style.background = colour(index);
  const rate = rates.get(gateway.name);
  const facts = dotted(
    answers(gateway) &&
      (gateway.connections === 1
        ? t("1 connection")
        : t("{0} connections", number(gateway.connections))),
    rate !== undefined && t("{0}/s", number(rate)),
    `v${gateway.version}`,
  );
  const tone = TONES[gateway.state] ?? "warn";
  const badge = stateBadge(tone, label(gateway.state), !staleness()?.offline);
  return el("li.row", swatch, words(gateway.name, facts), badge);
}
