// Finding records by words and filters, a page at a time.
import { OPERATORS, allOf, condition, fromSource } from "../api/filter.js";
import { rpc } from "../api/hub.js";
import { isActive, own, pathsOf, textOf } from "../api/model.js";
import { go, href, recordHref } from "../app/address.js";
import { hasRole } from "../app/session.js";
import { form, h } from "../ui/dom.js";
import { counted, number } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { button, muted, pageHead, row, select, table } from "../ui/parts.js";
import { emptyState, later, waiting } from "../ui/states.js";
import { linkChips, nothing, stateBadge } from "../ui/values.js";

const PAGE_SIZE = 25;
const MOST_FOUND = 1000; // By words.
const MOST_COLUMNS = 7;
export const INDEXING = "Searching. After a start, the hub first indexes every record's words.";

/** @type {Map<string, {label: string, filter: string}>} */
const SHOWN = new Map([
  ["", { label: "Active records", filter: "" }],
  ["linked", { label: "With duplicates", filter: "_link_count > 1" }],
  ["ended", { label: "Ended records", filter: "_state = ENDED" }],
]);

/** @type {Map<string, string>} The page before each that this tab has gone on to. */
const earlierPages = new Map();

/** @type {Set<string>} The domains whose index of words this tab has asked for. */
const indexed = new Set();

/** @type {{address: string, link: string} | undefined} Where the keyboard goes on in a list. */
let bookmark;

/** @type {{query: string, records?: Int64} | undefined} The last count, for its later pages. */
let lastCount;

/**
 * The list from which a record was last opened, or else all records.
 * @param {string} domain
 */
export function listHref(domain) {
  const all = href([domain, "records"]);
  return bookmark?.address.startsWith(all) ? bookmark.address : all;
}

/**
 * A link that has the keyboard again when its list is next shown.
 * @param {string} link A name for it.
 * @param {string | false} address
 * @param {"leaves" | "redraws"} effect What it does to the list.
 * @returns {import("../ui/dom.js").Props}
 */
const keepingPlace = (link, address, effect) => ({
  href: address,
  autofocus: bookmark?.address === location.hash && bookmark.link === link,
  onclick({ detail: mouseClicks }) {
    if (effect === "leaves") bookmark = { address: location.hash, link };
    else bookmark = address && !mouseClicks ? { address, link } : undefined;
  },
});

/**
 * @param {View} view
 * @param {import("../app/address.js").Params} changes
 */
const changedHref = (view, changes) =>
  href([view.domain, "records"], { ...Object.fromEntries(view.params), page: "", ...changes });

/** @param {View} view */
function filterOf({ params }) {
  const source = params.get("source");
  return allOf(
    params.get("filter"),
    source && fromSource(source),
    SHOWN.get(params.get("show") ?? "")?.filter,
  );
}

/** @param {View} view */
function searchForm(view) {
  const { params, model } = view;
  const submit = () =>
    go(
      changedHref(view, {
        q: words.value.trim(),
        filter: filter.value.trim(),
        source: source.value,
        show: show.value,
      }),
    );
  const words = h("input", {
    ...{ type: "search", value: params.get("q") ?? "", autofocus: true },
    ...{ placeholder: "Search by name, email, source id…", "aria-label": "Search" },
  });
  const sources = (model.sources ?? []).map(({ name }) => name);
  const source = select([["", "Any source"], ...sources], params.get("source"), {
    "aria-label": "Source",
    onchange: submit,
  });
  const show = select(
    [...SHOWN].map(([name, { label }]) => [name, label]),
    params.get("show"),
    { "aria-label": "Show", onchange: submit },
  );
  const filter = h("input", {
    ...{ class: "expression", value: params.get("filter") ?? "", spellcheck: "false" },
    ...{ placeholder: "Or write a filter, such as _version > 1", "aria-label": "Filter" },
  });

  const field = select(
    pathsOf(model, () => true),
    null,
    { "aria-label": "Field" },
  );
  const operator = select(OPERATORS, null, { "aria-label": "Condition" });
  const value = h("input", { placeholder: "Value", "aria-label": "Value" });
  const addCondition = () => {
    filter.value = allOf(filter.value, condition(field.value, operator.value, value.value));
    submit();
  };
  const clear = h("a", { class: "button quiet", href: href([view.domain, "records"]) }, "Clear");
  return h(
    "search",
    { class: "card search", oninput: () => (bookmark = undefined) },
    form(
      { class: "row" },
      submit,
      h("div", { class: "words" }, icon("search"), words),
      source,
      show,
      button("Search", "submit", { kind: "primary" }),
    ),
    row(
      form(
        { class: "row" },
        addCondition,
        field,
        operator,
        value,
        button("Add filter", "submit", { icon: "plus" }),
      ),
      form({ class: "row grow" }, submit, filter, String(params) && clear),
    ),
  );
}

/**
 * @param {View} view
 * @returns {Promise<{records: HubRecord[], previous?: string, next?: string, cut?: boolean}>}
 */
async function findPage(view) {
  const [words, page, order_by] = ["q", "page", "sort"].map((name) => view.params.get(name) ?? "");
  const filter = filterOf(view);
  if (words) {
    const index = Math.max(0, Math.min(parseInt(page) || 0, MOST_FOUND / PAGE_SIZE - 1));
    const limit = (index + 1) * PAGE_SIZE;
    const { records = [], more } = await view.read("QueryService/SearchRecords", {
      words,
      filter,
      limit,
    });
    return {
      records: records.slice(index * PAGE_SIZE),
      previous: index > 0 ? String(index - 1) : undefined,
      next: more && records.length === limit && limit < MOST_FOUND ? String(index + 1) : undefined,
      cut: more && (records.length < limit || limit === MOST_FOUND),
    };
  }
  const request = { filter, order_by, page_size: PAGE_SIZE, page_token: page };
  const { records = [], next_page_token: next } = await view.read(
    "QueryService/QueryRecords",
    request,
  );
  if (next) earlierPages.set(next, page);
  return { records, previous: page ? (earlierPages.get(page) ?? "") : undefined, next };
}

/**
 * @param {View} view
 * @param {Field} field
 */
function heading(view, { name, shape, sensitive }) {
  const hidden = sensitive && !hasRole("SOURCE", view.domain);
  if (shape || hidden || name.includes(",") || view.params.get("q")) return name;
  const sort = view.params.get("sort");
  const order = sort === name ? "ascending" : sort === `${name} desc` && "descending";
  const next = order === "ascending" ? `${name} desc` : order ? "" : name;
  return h(
    "th",
    { scope: "col", "aria-sort": order },
    h("a", keepingPlace(`sort ${name}`, changedHref(view, { sort: next }), "redraws"), name),
  );
}

/**
 * @param {View} view
 * @param {HubRecord[]} records
 */
function recordsTable(view, records) {
  const fields = (view.model.fields ?? []).slice(0, MOST_COLUMNS);
  const rows = records.map((record) => {
    const [first, ...others] = fields.map((field) => {
      const text = textOf(own(record.fields, field.name), field);
      return text ? h("bdi", { class: "clip" }, text) : nothing();
    });
    const address = recordHref(view.domain, record.id);
    const open = h("a", keepingPlace(record.id, address, "leaves"), first ?? record.id);
    const links = isActive(record) ? linkChips(record.links, 1) : stateBadge(record);
    return h(
      "tr",
      {},
      [open, ...others, links].map((cell) => h("td", {}, cell)),
    );
  });
  return table(
    "records",
    [...(fields.length > 0 ? fields.map((field) => heading(view, field)) : ["Record"]), "Links"],
    rows,
  );
}

/**
 * A filter's count takes a scan, so it comes after the page.
 * @param {View} view
 */
function total(view) {
  const filter = filterOf(view);
  if (!filter) return muted(counted(view.summary.records, "record"));
  const query = `${view.domain} ${filter}`;
  if (view.params.get("page") && lastCount?.query === query) {
    return muted(counted(lastCount.records, "record"));
  }
  const count = async () => {
    const { total_size } = await view.read("QueryService/QueryRecords", {
      filter,
      count: true,
      page_size: 1,
    });
    lastCount = { query, records: total_size };
    return muted(counted(total_size, "record"));
  };
  return later(count, muted("Counting…"));
}

/**
 * Any search has the hub build its index, which it can do while the steward reads and types.
 * @param {View} view
 */
function prepareSearch({ domain }) {
  if (indexed.has(domain)) return;
  indexed.add(domain);
  const request = { domain, words: "unlikelyword", limit: 1 };
  rpc("QueryService/SearchRecords", request).catch(() => indexed.delete(domain));
}

/** @param {View} view */
function whyWaiting({ params }) {
  if (params.get("q")) return INDEXING;
  return params.get("sort")
    ? "Reading every record, to sort them."
    : "Looking through the records.";
}

/** @param {View} view */
async function results(view) {
  const { records, previous, next, cut } = await findPage(view);
  prepareSearch(view);
  if (records.length === 0) {
    return number(view.summary.records) > 0 || String(view.params)
      ? emptyState("search", "No record matches", "Try fewer words or another filter.")
      : emptyState("layers", "No records yet", "They show here once a source sends some.");
  }
  /**
   * @param {string} text
   * @param {string | undefined} page
   */
  const turn = (text, page) =>
    h(
      "a",
      {
        class: "button small",
        ...keepingPlace(text, page !== undefined && changedHref(view, { page }), "redraws"),
      },
      text,
    );
  const isFirstOnly = previous === "" && !earlierPages.has(view.params.get("page") ?? "");
  const byWords = muted(
    cut ? "There are more; add a word to narrow them down" : "Best matches first",
  );
  return [
    recordsTable(view, records),
    h(
      "footer",
      { class: "pager" },
      view.params.get("q") ? byWords : total(view),
      row(turn(isFirstOnly ? "First" : "Previous", previous), turn("Next", next)),
    ),
  ];
}

/** @param {View} view */
export const searchPage = (view) => [
  pageHead("Records"),
  searchForm(view),
  h(
    "section",
    { class: "card", "aria-label": "Results" },
    later(() => results(view), waiting(whyWaiting(view))),
  ),
];
