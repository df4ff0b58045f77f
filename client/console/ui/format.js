// Counts, times and names as people read them. Values of fields never pass through here.
import { h } from "./dom.js";

/** @typedef {Int64 | number | undefined} Count */

const whole = new Intl.NumberFormat();
const short = new Intl.NumberFormat(undefined, { notation: "compact" });
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const relative = new Intl.RelativeTimeFormat("en");

/** @param {Count} count */
export const number = (count) => Number(count ?? 0);

/** @param {Count} count */
export const grouped = (count) => whole.format(number(count));

/** @param {Count} count */
export const compact = (count) => short.format(number(count));

/**
 * @param {Count} count
 * @param {string} one
 * @param {string} [many]
 */
export const counted = (count, one, many = `${one}s`) =>
  `${grouped(count)} ${number(count) === 1 ? one : many}`;

/**
 * Only all is 100%, and only none is 0%.
 * @param {Count} part
 * @param {Count} all
 */
export function percent(part, all) {
  const share = (100 * number(part)) / (number(all) || 1);
  if (share > 0 && share < 1) return "<1%";
  return `${share > 99 && share < 100 ? 99 : Math.round(share)}%`;
}

/** @param {number | undefined} bits */
export const signed = (bits = 0) => `${bits < 0 ? "−" : "+"}${Math.abs(bits).toFixed(1)}`;

/**
 * "Field format error" from CAUSE_FIELD_FORMAT_ERROR.
 * @param {string} name
 * @param {string} [prefix]
 */
export const sentence = (name, prefix = "") =>
  capital(name.slice(prefix.length).replaceAll("_", " ").toLowerCase());

/** @param {string} text One that starts with a name such as `a.csv` or `tax_id` stays as it is. */
export const capital = (text) =>
  /^\S*[._]\S/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);

/** @param {Time} time */
export const dateTime = (time) => moment.format(new Date(time));

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["year", 31_557_600],
  ["month", 2_629_800],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
];

/** @param {Time} time */
export function ago(time) {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  const unit = UNITS.find(([, length]) => seconds >= length);
  const text = unit ? relative.format(-Math.floor(seconds / unit[1]), unit[0]) : "just now";
  return h("time", { datetime: time, title: dateTime(time) }, text);
}
