// The writes that were not taken in, by cause.
import { go, href } from "../app/address.js";
import { hasRole } from "../app/session.js";
import { h } from "../ui/dom.js";
import { ago, counted, grouped, number, sentence } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { button, card, code, pageHead, row, select } from "../ui/parts.js";
import { emptyState, later, waiting } from "../ui/states.js";
import { bulkActions } from "./bulk.js";
import { entityName, entryDetails } from "./entry.js";

const PAGE_SIZE = 50;
export const COUNTING_CAUSES = "Counting the quarantine by cause.";

/** @type {Record<string, string>} */
const CAUSES = {
  CAUSE_PARSE_FAILURE: "The row could not be read.",
  CAUSE_UNKNOWN_FIELD: "The model has no such field or source.",
  CAUSE_FIELD_FORMAT_ERROR: "A value does not fit its field.",
  CAUSE_REQUIRED_FIELD: "Something that is required is missing.",
  CAUSE_DUPLICATE_KEY: "Two items have one key.",
  CAUSE_MULTIPLE_MATCHES: "The entity matches several records.",
  CAUSE_POSSIBLE_DUPLICATE: "Its record already has an entity of this source.",
  CAUSE_RECORD_END_DATED: "A steward has ended its record.",
  CAUSE_REFERENCE_UNKNOWN: "It goes in by itself once its target arrives.",
  CAUSE_REQUIRES_APPROVAL: "The model has it wait for a steward.",
  CAUSE_LIMIT_EXCEEDED: "The entity or its record would be too large.",
};

/**
 * @param {QuarantineGroup[]} groups
 * @param {keyof QuarantineFilter} trait
 * @returns {[value: string, entries: number][]} The largest first.
 */
export function countBy(groups, trait) {
  const counts = new Map();
  for (const { filter, entries } of groups) {
    if (filter[trait])
      counts.set(filter[trait], (counts.get(filter[trait]) ?? 0) + number(entries));
  }
  return [...counts].sort((a, b) => b[1] - a[1]);
}

/**
 * @param {View} view
 * @param {QuarantineEntry} entry
 * @param {boolean} open
 */
function entryItem(view, entry, open) {
  const { entity, problem, number } = entry;
  const name = entityName(entity);
  const summary = h(
    "summary",
    {},
    icon("next"),
    code(name),
    h("span", {}, problem.message),
    ago(entry.arrival_time),
  );
  const details = h("details", { open }, summary);
  const expand = () => details.append(later(() => entryDetails(view, number)));
  if (open) expand();
  else details.addEventListener("toggle", expand, { once: true });
  const choice = h("input", {
    type: "checkbox",
    value: number,
    name: "entry",
    "aria-label": `Select ${name}`,
  });
  return h("li", {}, hasRole("STEWARD", view.domain) && choice, details);
}

/**
 * @param {View} view
 * @param {QuarantineFilter} filter
 * @param {string} [page_token]
 * @returns {HTMLElement}
 */
const entryPages = (view, filter, page_token) =>
  later(async () => {
    const request = { filter, page_size: PAGE_SIZE, page_token };
    const { entries = [], next_page_token } = await view.read(
      "QueueService/ListQuarantine",
      request,
    );
    const more = button(
      "Show more",
      () => more.replaceWith(entryPages(view, filter, next_page_token)),
      { kind: "small" },
    );
    const items = entries.map((entry, place) => entryItem(view, entry, place === 0 && !page_token));
    return [h("ul", { class: "entries" }, items), next_page_token && more];
  });

/**
 * @param {View} view
 * @param {QuarantineGroup[]} groups Those of one cause.
 */
function causeCard(view, groups) {
  const { cause } = groups[0].filter;
  /** @param {"source" | "field"} trait */
  const asked = (trait) => view.params.get(trait) ?? undefined;
  /** @type {QuarantineFilter} */
  const filter = { cause, source: asked("source"), field: asked("field") };
  /** @param {"source" | "field"} trait */
  const narrower = (trait) => {
    /** @type {[string, string][]} */
    const choices = countBy(groups, trait).map(([name, count]) => [
      name,
      `${name} (${grouped(count)})`,
    ]);
    const onchange = () =>
      go(href([view.domain, "quarantine"], { ...filter, [trait]: chooser.value }));
    const chooser = select([["", `Any ${trait}`], ...choices], filter[trait] ?? "", {
      "aria-label": sentence(trait),
      onchange,
    });
    return choices.length > 0 && chooser;
  };
  const chosen = groups.filter((group) =>
    /** @type {const} */ (["source", "field"]).every(
      (trait) => !filter[trait] || filter[trait] === group.filter[trait],
    ),
  );
  const count = chosen.reduce((sum, { entries }) => sum + number(entries), 0);
  const list = entryPages(view, filter);
  return card(
    sentence(cause, "CAUSE_"),
    CAUSES[cause],
    h(
      "div",
      { class: "toolbar" },
      row(narrower("source"), narrower("field")),
      count > 1 && hasRole("STEWARD", view.domain) && bulkActions(view, filter, count, list),
    ),
    count > 0 ? list : h("p", { class: "hint" }, "No entry fits these filters."),
  );
}

/** @param {View} view */
async function byCause(view) {
  const { groups = [] } = await view.read("QueueService/CountQuarantine");
  if (groups.length === 0) {
    return emptyState(
      "check",
      "Quarantine is empty",
      "A write that cannot be taken in waits here, whole, to be fixed.",
    );
  }
  const causes = countBy(groups, "cause");
  const [current] = causes.find(([cause]) => cause === view.params.get("cause")) ?? causes[0];
  if (current !== view.params.get("cause")) view.params = new URLSearchParams();
  const links = causes.map(([cause, count]) =>
    h(
      "a",
      {
        href: href([view.domain, "quarantine"], { cause }),
        "aria-current": cause === current && "true",
      },
      sentence(cause, "CAUSE_"),
      h("span", { class: "count" }, grouped(count)),
    ),
  );
  return [
    h("nav", { class: "tabs", "aria-label": "Causes" }, links),
    causeCard(
      view,
      groups.filter(({ filter }) => filter.cause === current),
    ),
  ];
}

/** @param {View} view */
export const quarantinePage = (view) => [
  pageHead("Quarantine", `${counted(view.summary.quarantined, "write")} not taken in`),
  later(() => byCause(view), waiting(COUNTING_CAUSES)),
];
