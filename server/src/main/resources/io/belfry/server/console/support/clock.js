/** The server's clock and time zone. Neither of the browser's is used. */

import { language } from "../text/language.js";

const HALF_A_YEAR_MILLIS = 182 * 86_400_000;

let epochOffset = Date.now() - performance.now();
let zone = describeZone("UTC");

/** @param {{now: string, timeZone?: string}} status */
export function setClock({ now, timeZone = "UTC" }) {
  epochOffset = Date.parse(now) - performance.now();
  if (timeZone !== zone.name) {
    zone = describeZone(timeZone);
  }
}

/** The time on the server's clock, which stamps everything that the page shows. */
export function serverNow() {
  return epochOffset + performance.now();
}

/** Such as `Asia/Shanghai, UTC+08:00`. */
export function zoneName() {
  const minutes = offsetAt(serverNow()) / 60_000;
  const clock = new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16);
  const offset = minutes === 0 ? "UTC" : `UTC${minutes < 0 ? "-" : "+"}${clock}`;
  return zone.offsets && !zone.name.endsWith("UTC") ? `${zone.name}, ${offset}` : offset;
}

/** @param {Intl.DateTimeFormatOptions} options */
const utcFormat = (options) => new Intl.DateTimeFormat(language, { timeZone: "UTC", ...options });
const DAY = utcFormat({ month: "short", day: "numeric" });
const DAY_AND_YEAR = utcFormat({ year: "numeric", month: "short", day: "numeric" });

/**
 * The time of day, with the date unless that is today, and the year unless that is near.
 * @param {string | number} time
 */
export function moment(time) {
  const millis = new Date(time).getTime();
  const local = wallTime(millis);
  const [date, clock] = local.toISOString().split("T");
  const now = serverNow();
  const day = Math.abs(millis - now) > HALF_A_YEAR_MILLIS ? DAY_AND_YEAR : DAY;
  const today = wallTime(now).toISOString().startsWith(date);
  return today ? clock.slice(0, 8) : `${day.format(local)} ${clock.slice(0, 8)}`;
}

/** @param {number} millis gives a date whose UTC fields are the zone's */
function wallTime(millis) {
  return new Date(millis + offsetAt(millis));
}

/** @param {number} millis */
function offsetAt(millis) {
  const text = zone.offsets?.format(millis) ?? zone.name;
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d):(\d\d)$/.exec(text) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

/** @param {string} name */
function describeZone(name) {
  try {
    const offsets = new Intl.DateTimeFormat("en", { timeZone: name, timeZoneName: "longOffset" });
    return { name, offsets: /^[+-]/.test(name) ? undefined : offsets };
  } catch {
    // A fixed offset such as GMT+08:00 says itself what it is. Any other is shown as UTC.
    return { name, offsets: undefined };
  }
}
