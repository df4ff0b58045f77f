// One record: what it says, where that comes from, and how it came to be.
import { versionsOf } from "../api/hub.js";
import { isActive, isCollection, titleOf } from "../api/model.js";
import { go, recordHref } from "../app/address.js";
import { listHref } from "../pages/search.js";
import { form, h } from "../ui/dom.js";
import { ago, dateTime } from "../ui/format.js";
import { badge, button, card, code, notice, pageHead } from "../ui/parts.js";
import { later } from "../ui/states.js";
import { sideBySide, stateBadge } from "../ui/values.js";
import { recordActions } from "./actions.js";
import { historyList } from "./history.js";
import { linkList } from "./links.js";
import { hasReferences, referenceLists } from "./references.js";
import { sourcesTable } from "./sources.js";
import { timeline } from "./timeline.js";

/**
 * The moment that the address asks for, as a part of a GetRecordRequest.
 * @param {View} view
 */
function momentOf({ params }) {
  const [version, as_of] = [params.get("version"), params.get("as_of")];
  return version ? { version } : as_of ? { as_of } : undefined;
}

/**
 * @param {View} view
 * @param {HubRecord} record
 */
function asOfForm(view, record) {
  const asked = new Date(view.params.get("as_of") ?? NaN);
  const local = new Date(asked.getTime() - asked.getTimezoneOffset() * 60_000);
  const value = local.toJSON()?.slice(0, "YYYY-MM-DDThh:mm:ss".length);
  const input = h("input", {
    type: "datetime-local",
    step: 1,
    max: "9999-01-01T00:00",
    required: true,
    value,
    "aria-label": "As of",
  });
  // The history shows whole seconds, so a time stands for the end of its second.
  const as_of = () => new Date(Date.parse(input.value) + 999).toISOString();
  const submit = () => go(recordHref(view.domain, record.id, { as_of: as_of() }));
  return form({ class: "row" }, submit, input, button("View as of", "submit", { icon: "clock" }));
}

/**
 * @param {View} view
 * @param {HubRecord} now
 * @param {object} moment
 */
async function pastTable(view, now, moment) {
  const { record: then } = await view.read("HubService/GetRecord", { ref: view.ref, ...moment });
  return sideBySide(view.model, [
    [`Version ${then.version}, of ${dateTime(then.update_time)}`, then],
    [`Today, version ${now.version}`, now],
  ]);
}

/**
 * @param {View} view
 * @param {Explanation} explained
 */
function recordParts(view, explained) {
  const { record } = explained;
  const moment = momentOf(view);
  const title = titleOf(record, view.model);
  document.title = `${title} · ${view.domain} · Ingot`;
  const about = [
    stateBadge(record),
    record.tags?.map((tag) => badge(tag)),
    code(record.id),
    h("span", {}, `Version ${record.version}, changed `, ago(record.update_time)),
  ];
  const today = h("a", { href: recordHref(view.domain, record.id) }, "Back to today");
  const items = async () =>
    timeline(
      view,
      (await view.read("HubService/GetRecord", { ref: view.ref, ended: true, ...moment })).record,
    );
  const history = async () => historyList(view, record.id, await versionsOf(view, record.id));
  return [
    pageHead(h("bdi", {}, title), about, !moment && recordActions(view, explained)),
    moment && notice("warn", "You are looking at the past.", today),
    card(
      "Values",
      asOfForm(view, record),
      moment ? later(() => pastTable(view, record, moment)) : sourcesTable(view, explained),
    ),
    view.model.fields?.some(isCollection) &&
      card("Collections", "Each item, from when it was added until it ended", later(items)),
    h(
      "div",
      { class: "two-columns" },
      card("History", "Newest first", later(history)),
      h(
        "div",
        {},
        card("Linked entities", null, linkList(view, explained, !moment && isActive(record))),
        hasReferences(view) && card("References", null, referenceLists(view, record)),
      ),
    ),
  ];
}

/** @param {View} view */
export const recordPage = (view) => [
  h("a", { class: "back", href: listHref(view.domain) }, "Records"),
  later(async () =>
    recordParts(view, await view.read("StewardService/Explain", { ref: view.ref })),
  ),
];
