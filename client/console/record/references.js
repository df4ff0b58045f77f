// The records that a record refers to, and those that refer to it.
import { inOrder, itemValue, own } from "../api/model.js";
import { h } from "../ui/dom.js";
import { button, code } from "../ui/parts.js";
import { later } from "../ui/states.js";
import { recordLink } from "../ui/values.js";

const PAGE_SIZE = 20;
const MOST_TARGETS = 100;

/**
 * @param {Model} model
 * @returns {string[]} The domains that it refers to.
 */
const targetDomains = ({ domain, fields = [] }) =>
  fields
    .flatMap((field) => field.members ?? field)
    .flatMap(({ type, to }) => (type === "FIELD_TYPE_REFERENCE" ? (to ?? domain) : []));

/** @param {View} view */
export const hasReferences = (view) =>
  targetDomains(view.model).length > 0 ||
  view.domains.some(({ model }) => targetDomains(model).includes(view.domain));

/**
 * @param {Field} field
 * @param {Value} value
 * @returns {{field: Field, id: string}[]}
 */
function referencesIn(field, value) {
  if (value.collection)
    return (value.collection.items ?? []).flatMap((item) => referencesIn(field, itemValue(item)));
  if (value.group)
    return inOrder(value.group.fields, field.members).flatMap((pair) => referencesIn(...pair));
  return field.type === "FIELD_TYPE_REFERENCE" && value.text ? [{ field, id: value.text }] : [];
}

/**
 * @param {View} view
 * @param {string} domain
 */
const modelOf = (view, domain) => view.domains.find(({ model }) => model.domain === domain)?.model;

/**
 * @param {Content} link
 * @param {string} about
 */
const item = (link, about) => h("li", {}, h("div", {}, link, h("small", {}, about)));

/**
 * @param {View} view
 * @param {{field: Field, id: string}} reference
 */
async function target(view, { field, id }) {
  const domain = field.to ?? view.domain;
  const model = modelOf(view, domain);
  const found = model && (await view.read("HubService/BatchGetRecords", { domain, refs: [id] }));
  const record = own(found?.records, id);
  return item(
    model && record ? recordLink(record, model) : code(id),
    `Its ${field.name}, in ${domain}`,
  );
}

/**
 * @param {View} view
 * @param {string} ref
 * @param {string} [page_token]
 * @returns {HTMLElement}
 */
const referrers = (view, ref, page_token) =>
  later(async () => {
    const page = await view.read("StewardService/ListReferrers", {
      ref,
      page_size: PAGE_SIZE,
      page_token,
    });
    if (!page.referrers && !page.next_page_token)
      return !page_token && h("p", { class: "hint" }, "No record refers to this one.");
    const items = page.referrers?.map(({ domain, fields = [], record }) =>
      item(
        recordLink(record, modelOf(view, domain) ?? { domain }),
        `Refers to this as its ${fields.join(" and ")}, in ${domain}`,
      ),
    );
    const more = button(
      "Show more",
      () => more.replaceWith(referrers(view, ref, page.next_page_token)),
      { kind: "small" },
    );
    return [h("ul", { class: "list" }, items), page.next_page_token && more];
  });

/**
 * @param {View} view
 * @param {HubRecord} record
 */
export function referenceLists(view, record) {
  const held = inOrder(record.fields, view.model.fields).flatMap((pair) => referencesIn(...pair));
  const targets = () => Promise.all(held.slice(0, MOST_TARGETS).map((each) => target(view, each)));
  return [
    held.length > 0 && later(async () => h("ul", { class: "list" }, await targets())),
    referrers(view, record.id),
  ];
}
