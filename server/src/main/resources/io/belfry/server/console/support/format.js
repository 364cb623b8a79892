/** Numbers, lengths of time and names as people read them. */

import { t } from "../text/language.js";

/** @param {number} value */
export function number(value) {
  return value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 1 : 0 });
}

/** @param {number} millis */
export function duration(millis) {
  const seconds = Math.max(0, Math.floor(millis / 1000));
  if (seconds >= 2 * 86_400) {
    return t("{0} d", Math.floor(seconds / 86_400));
  }
  if (seconds >= 2 * 3600) {
    return t("{0} h", Math.floor(seconds / 3600));
  }
  return seconds >= 120 ? t("{0} min", Math.floor(seconds / 60)) : t("{0} s", seconds);
}

/** @param {{group?: string, member?: string}} about */
export function subject({ group, member }) {
  return [group, member].filter(Boolean).join("/");
}

/** @param {...(string | false | undefined)} parts */
export function dotted(...parts) {
  return parts.filter(Boolean).join(" · ");
}
