// The items of each collection, current and end-dated, as bars over the record's life.
import { isCollection, itemValue, own } from "../api/model.js";
import { h } from "../ui/dom.js";
import { counted, dateTime } from "../ui/format.js";
import { muted } from "../ui/parts.js";
import { showValue } from "../ui/values.js";

/** @typedef {{item: Item, start_time: Time, end_time?: Time, by?: string}} Span */

/**
 * Times in UTC sort as text, once their fractions are of one length.
 * @param {Time} time
 */
const sortable = (time) =>
  time.replace(/(?:\.(\d+))?Z/, (_, digits = "") => `.${digits.padEnd(9, "0")}`);

/**
 * @param {HubRecord} record
 * @param {string} name
 * @returns {Span[]}
 */
function spansOf(record, name) {
  const starts = own(record.began, name)?.start_times ?? [];
  const items = own(record.fields, name)?.collection?.items ?? [];
  const current = items.map((item, place) => ({
    item,
    start_time: starts[place] ?? record.update_time,
  }));
  return [...current, ...(record.ended ?? []).filter(({ field }) => field === name).reverse()];
}

/**
 * @param {View} view
 * @param {HubRecord} record With its end-dated items.
 */
export function timeline({ model, domain }, record) {
  const collections = (model.fields ?? [])
    .filter(isCollection)
    .map((field) => ({ field, spans: spansOf(record, field.name) }))
    .filter(({ spans }) => spans.length > 0);
  if (collections.length === 0) return h("p", { class: "hint" }, "There are no items to show.");

  // Each change is one step, so that an item of a minute shows beside one of a decade.
  const times = collections.flatMap(({ spans }) =>
    spans.flatMap((span) => [span.start_time, span.end_time ?? []].flat()),
  );
  const steps = new Map([...new Set(times.map(sortable))].sort().map((time, step) => [time, step]));
  /** @param {Time | undefined} time */
  const place = (time) => (time ? (steps.get(sortable(time)) ?? 0) / steps.size : 1);

  const lines = collections.map(({ field, spans }) => [
    h("h3", {}, field.name),
    spans.map(({ item, start_time, end_time, by }) =>
      h(
        "div",
        { class: end_time ? "span ended" : "span" },
        h("span", {}, showValue(itemValue(item), field, domain)),
        h(
          "span",
          { class: "track" },
          h("i", { "--from": place(start_time), "--to": place(end_time) }),
        ),
        h(
          "small",
          {},
          end_time
            ? `${dateTime(start_time)}, ended ${dateTime(end_time)} by ${by}`
            : `Since ${dateTime(start_time)}`,
        ),
      ),
    ),
  ]);
  const leftOut =
    record.ended_left_out &&
    muted(`The history has ${counted(record.ended_left_out, "older item")}.`);
  return h("div", { class: "timeline" }, lines, leftOut);
}
