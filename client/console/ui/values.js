// Values and records on the page.
import {
  fieldAt,
  inOrder,
  isActive,
  itemValue,
  pathsOf,
  textOf,
  titleOf,
  valueAt,
} from "../api/model.js";
import { recordHref } from "../app/address.js";
import { h } from "./dom.js";
import { badge, code, muted, table, tableRow } from "./parts.js";

export const nothing = () => h("span", { class: "nothing", "aria-label": "No value" }, "—");

/**
 * @param {Value | undefined} value
 * @param {Field} field
 * @param {string} domain The record's, for references.
 * @returns {Content}
 */
export function showValue(value, field, domain) {
  const text = textOf(value, field);
  if (!value || !text) return nothing();
  if (value.masked) return h("span", { class: "muted", title: "Hidden from your role" }, text);
  if (value.collection) {
    const items = (value.collection.items ?? []).map(itemValue);
    return h(
      "ul",
      { class: "items" },
      items.map((item) => h("li", {}, showValue(item, field, domain))),
    );
  }
  if (value.group) {
    return inOrder(value.group.fields, field.members).map(([member, each], place) => [
      place > 0 && muted(", "),
      h("span", { title: member.name }, showValue(each, member, domain)),
    ]);
  }
  if (field.type !== "FIELD_TYPE_REFERENCE") return h("bdi", {}, text);
  return h("a", { href: recordHref(field.to ?? domain, text) }, code(text));
}

/**
 * @param {HubRecord} record
 * @param {Model} model
 */
export const recordLink = (record, model) =>
  h("a", { href: recordHref(model.domain, record.id) }, h("bdi", {}, titleOf(record, model)));

/** @param {HubRecord} record */
export const stateBadge = (record) =>
  isActive(record) ? badge("Active", "good") : badge("Ended", "warn");

/**
 * @param {string[] | undefined} links
 * @param {number} [most]
 */
export function linkChips(links = [], most = 8) {
  const more = links.length > most && muted(`+${links.length - most}`);
  return links.length
    ? h("span", { class: "chips" }, links.slice(0, most).map(code), more)
    : nothing();
}

/**
 * Records side by side. Whatever differs from the first is marked.
 * @param {Model} model
 * @param {[heading: Content, record: HubRecord][]} columns
 */
export function sideBySide(model, columns) {
  const records = columns.map(([, record]) => record);
  /**
   * @param {string} name
   * @param {(record: HubRecord) => string} text
   * @param {(record: HubRecord) => Content} show
   */
  const line = (name, text, show) =>
    tableRow(
      name,
      ...records.map((record) =>
        h("td", { class: text(record) !== text(records[0]) && "changed" }, show(record)),
      ),
    );
  const lines = pathsOf(model)
    .filter((path) => records.some((record) => valueAt(record.fields, path)))
    .map((path) => {
      const field = fieldAt(model.fields, path);
      return line(
        path,
        (record) => textOf(valueAt(record.fields, path), field),
        (record) => showValue(valueAt(record.fields, path), field, model.domain),
      );
    });
  return table(
    "even",
    ["Field", ...columns.map(([heading]) => heading)],
    [
      ...lines,
      line(
        "Links",
        (record) => String(record.links),
        (record) => linkChips(record.links),
      ),
      line("State", (record) => record.state, stateBadge),
    ],
  );
}
