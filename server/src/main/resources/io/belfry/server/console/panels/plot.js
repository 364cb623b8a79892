/* global uPlot */

import { moment, serverNow } from "../support/clock.js";
import { byId } from "../support/dom.js";

const WINDOW_SECONDS = 600;
const SHORTEST_SECONDS = 30;
const COLOURS = ["#4c74f0", "#18a999", "#e8962e", "#b067e0", "#e2608d", "#7d9c2a"];
const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });

/** @param {number} index of the line */
export function colour(index) {
  return COLOURS[index % COLOURS.length];
}

/** One line for each name, over the last minutes for which the page has been open. */
export class Plot {
  /** @type {{seconds: number, values: Map<string, number>}[]} */
  #samples = [];
  /** @type {uPlot | undefined} */
  #chart;
  #shape = "";
  #target;

  /** @param {string} id */
  constructor(id) {
    this.#target = byId(id);
  }

  /** @param {Map<string, number>} values */
  add(values) {
    const seconds = performance.now() / 1000;
    this.#samples = this.#samples.filter((sample) => sample.seconds > seconds - WINDOW_SECONDS);
    if (this.#samples.length === 0) {
      // One point alone would leave the time axis without a scale.
      this.#samples.push({ seconds: seconds - SHORTEST_SECONDS, values: new Map() });
    }
    this.#samples.push({ seconds, values });
  }

  /** @param {string[]} names */
  draw(names) {
    if (this.#target.clientWidth === 0) {
      return;
    }
    const wallOffset = (serverNow() - performance.now()) / 1000;
    const data = [
      this.#samples.map((sample) => sample.seconds + wallOffset),
      ...names.map((name) => this.#samples.map((sample) => sample.values.get(name) ?? null)),
    ];
    const style = getComputedStyle(this.#target);
    const [ink, grid] = ["--quiet", "--line"].map((name) => style.getPropertyValue(name));
    const width = this.#target.clientWidth;
    const shape = JSON.stringify([names.length, width, ink]);
    if (shape === this.#shape) {
      this.#chart?.setData(data);
      return;
    }
    this.#shape = shape;
    this.#chart?.destroy();
    this.#chart = new uPlot(options(names.length, width, ink, grid), data, this.#target);
  }
}

/**
 * @param {number} lines
 * @param {number} width
 * @param {string} ink
 * @param {string} grid
 */
function options(lines, width, ink, grid) {
  const axis = {
    stroke: ink,
    font: `11px ${getComputedStyle(document.body).fontFamily}`,
    ticks: { show: false },
  };
  /** @type {(label: (value: number) => string) => (chart: uPlot, ticks: number[]) => string[]} */
  const labels = (label) => (_, ticks) => ticks.map(label);
  const times = labels((seconds) => moment(seconds * 1000));
  const amounts = labels(COMPACT.format);
  /** @type {(chart: uPlot, least: number, most: number) => number[]} */
  const fromZero = (_chart, _least, most) => [0, Math.max(4, most * 1.15)];
  return {
    width,
    height: 112,
    padding: [10, 24, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: { y: { range: fromZero } },
    axes: [
      { ...axis, size: 22, space: 90, grid: { show: false }, values: times },
      { ...axis, size: 38, space: 26, grid: { stroke: grid, width: 1 }, values: amounts },
    ],
    series: [
      {},
      ...Array.from({ length: lines }, (_, i) => ({
        stroke: colour(i),
        fill: `${colour(i)}14`,
        width: 2,
        points: { show: false },
      })),
    ],
  };
}
