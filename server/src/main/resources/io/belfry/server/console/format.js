/** Numbers, times and names as people read them. */

/** @type {[string, number][]} */
const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["min", 60],
];

const HALF_A_YEAR_MILLIS = 182 * 86_400_000;

/** @param {number} value */
export function number(value) {
  return value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 1 : 0 });
}

/**
 * @param {number} value
 * @param {string} noun
 */
export function count(value, noun) {
  return `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** @param {number} millis */
export function duration(millis) {
  const seconds = Math.max(0, Math.floor(millis / 1000));
  const [unit, size] = UNITS.find(([, size]) => seconds >= 2 * size) ?? ["s", 1];
  return `${Math.floor(seconds / size)} ${unit}`;
}

/**
 * The time of day, with the date unless that is today, and the year unless that is near.
 * @param {string | number} time
 */
export function moment(time) {
  const date = new Date(time);
  const clock = date.toLocaleTimeString("en", { hourCycle: "h23" });
  const year = Math.abs(date.getTime() - Date.now()) > HALF_A_YEAR_MILLIS ? "numeric" : undefined;
  return date.toDateString() === new Date().toDateString()
    ? clock
    : `${date.toLocaleDateString("en", { year, month: "short", day: "numeric" })}, ${clock}`;
}

/** @param {{group?: string, member?: string}} about */
export function subject({ group, member }) {
  return [group, member].filter(Boolean).join("/");
}

/** @param {...(string | false | undefined)} parts */
export function dotted(...parts) {
  return parts.filter(Boolean).join(" · ");
}
