// A domain at a glance. Every figure leads to the records or entries behind it.
import { condition, fromSource } from "../api/filter.js";
import { pathsOf } from "../api/model.js";
import { href } from "../app/address.js";
import { barChart, columnChart, heatMap } from "../ui/charts.js";
import { h } from "../ui/dom.js";
import { ago, counted, grouped, number, percent, sentence } from "../ui/format.js";
import { card, code, muted, pageHead, tile } from "../ui/parts.js";
import { emptyState, later, waiting } from "../ui/states.js";
import { COUNTING_CAUSES, countBy } from "../queues/quarantine.js";

const SOURCES_COMPARED = 8;

/**
 * @param {View} view
 * @param {import("../app/address.js").Params} [params]
 */
const recordsHref = (view, params) => href([view.domain, "records"], params);

/** @param {View} view */
function tiles(view) {
  const { records, entities, reviews, quarantined } = view.summary;
  const duplicates = Math.max(0, number(entities) - number(records));
  return h(
    "div",
    { class: "tiles" },
    tile(
      "Golden records",
      grouped(records),
      `from ${counted(entities, "source entity", "source entities")}`,
      recordsHref(view),
    ),
    tile(
      "Duplicates found",
      grouped(duplicates),
      `${percent(duplicates, entities)} of the entities`,
      recordsHref(view, { show: "linked" }),
    ),
    tile(
      "To review",
      grouped(reviews),
      reviews ? "waiting for a decision" : "nothing waits",
      href([view.domain, "review"]),
    ),
    tile(
      "In quarantine",
      grouped(quarantined),
      quarantined ? "not taken in yet" : "nothing is held",
      href([view.domain, "quarantine"]),
    ),
  );
}

/** @param {Stats} stats */
function activityChart({ activity, activity_step }) {
  if (!activity)
    return emptyState("chart", "No changes yet", "They show here as sources send data.");
  const seconds = parseFloat(activity_step ?? "0");
  const timeStyle = seconds >= 86_400 ? undefined : seconds >= 60 ? "short" : "medium";
  const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle });
  const series = /** @type {const} */ (["created", "updated", "merged", "ended"]);
  const periods = activity.map((period) => ({
    label: format.format(new Date(period.start_time)),
    counts: series.map((name) => number(period[name])),
  }));
  return columnChart([...series], periods);
}

/**
 * @param {View} view
 * @param {Stats} stats
 */
const sourcesChart = (view, { sources = [], records }) =>
  barChart(
    sources.map((source) => ({
      label: source.name,
      share: number(source.records) / number(records),
      figure: [grouped(source.records), muted(` · ${percent(source.records, records)}`)],
      address: recordsHref(view, { source: source.name }),
    })),
  );

/**
 * @param {View} view
 * @param {Stats} stats
 */
function overlapChart(view, { sources = [], overlaps = [] }) {
  const largest = sources
    .toSorted((a, b) => number(b.records) - number(a.records))
    .slice(0, SOURCES_COMPARED);
  const sizes = new Map(largest.map(({ name, records }) => [name, number(records)]));
  if (sizes.size < 2) return h("p", { class: "hint" }, "There is only one source.");
  return heatMap([...sizes.keys()], (name, other) => {
    const pair = [name, other];
    const both = number(
      overlaps.find(({ first, second }) => pair.includes(first) && pair.includes(second))?.records,
    );
    return {
      share: both / (sizes.get(name) || 1),
      text: percent(both, sizes.get(name)),
      title: `${counted(both, "record")} in both ${name} and ${other}`,
      address: recordsHref(view, { source: name, filter: fromSource(other) }),
    };
  });
}

/**
 * @param {View} view
 * @param {Stats} stats
 */
function completenessChart(view, { fields = [], records }) {
  const paths = new Set(pathsOf(view.model));
  return barChart(
    fields
      .filter(({ name }) => paths.has(name))
      .map((field) => ({
        label: field.name,
        share: number(field.records) / number(records),
        figure: percent(field.records, records),
        address: recordsHref(view, { filter: condition(field.name, "is empty") }),
        tone: "good",
      })),
  );
}

/**
 * @param {View} view
 * @param {Stats} stats
 */
const tagsChart = (view, { tags = [], records }) =>
  barChart(
    tags.map((tag) => ({
      label: tag.name,
      share: number(tag.records) / number(records),
      figure: grouped(tag.records),
      address: recordsHref(view, { filter: condition("_tag", "is", tag.name) }),
    })),
  );

/** @param {View} view */
async function queuesChart(view) {
  const { groups = [] } = await view.read("QueueService/CountQuarantine");
  const queues = [
    {
      label: "Review",
      count: number(view.summary.reviews),
      address: href([view.domain, "review"]),
      tone: "",
    },
    ...countBy(groups, "cause").map(([cause, count]) => {
      const address = href([view.domain, "quarantine"], { cause });
      return { label: sentence(cause, "CAUSE_"), count, address, tone: "bad" };
    }),
  ].filter(({ count }) => count > 0);
  if (queues.length === 0) return h("p", { class: "hint" }, "Nothing waits for a steward.");
  const most = Math.max(...queues.map(({ count }) => count));
  return barChart(
    queues.map((queue) => ({ ...queue, share: queue.count / most, figure: grouped(queue.count) })),
  );
}

/** @param {View} view */
async function channelsChart(view) {
  const { channels } = await view.read("FeedService/ListChannels");
  if (!channels) {
    return h(
      "p",
      { class: "hint" },
      "No channel follows this domain. ",
      code("ingot channel create"),
      " makes one.",
    );
  }
  const most = Math.max(...channels.map(({ lag }) => number(lag)));
  return barChart(
    channels.map(({ name, lag, lag_start_time, dead_letters }) => ({
      label: name,
      share: number(lag) / most,
      figure: [
        lag ? grouped(lag) : muted("up to date"),
        lag_start_time && muted(" · ", ago(lag_start_time)),
        dead_letters && muted(` · ${counted(dead_letters, "dead letter")}`),
      ],
      tone: dead_letters ? "bad" : "warn",
    })),
  );
}

/** @param {View} view */
export function overviewPage(view) {
  /** @type {Promise<Stats> | undefined} */
  let asked;
  /** @param {(stats: Stats) => Content} chart */
  const fromStats = (chart) =>
    later(async () => {
      asked ??= view.read("QueryService/GetStats").catch((error) => {
        asked = undefined;
        throw error;
      });
      return chart(await asked);
    }, waiting("Counting every record. The hub does this once after a start or a large load."));
  const { sources = [], fields = [], tags, version } = view.model;
  const about = `${counted(sources.length, "source")} · ${counted(fields.length, "field")} · model version ${version}`;
  return [
    pageHead(view.domain, about),
    tiles(view),
    card("Changes over time", null, fromStats(activityChart)),
    h(
      "div",
      { class: "two-columns" },
      h(
        "div",
        {},
        card(
          "Sources",
          "Records that each is in",
          fromStats((stats) => sourcesChart(view, stats)),
        ),
        card(
          "Overlap",
          "Of each row's records, those also in the column",
          fromStats((stats) => overlapChart(view, stats)),
        ),
        card(
          "Channel lag",
          "Changes not yet acknowledged",
          later(
            () => channelsChart(view),
            waiting("Counting the changes that each has yet to take."),
          ),
        ),
      ),
      h(
        "div",
        {},
        card(
          "Completeness",
          "Records that have a value",
          fromStats((stats) => completenessChart(view, stats)),
        ),
        card(
          "Queues",
          "Waiting for a steward",
          later(() => queuesChart(view), waiting(COUNTING_CAUSES)),
        ),
        tags &&
          card(
            "Tags",
            "Records that have each",
            fromStats((stats) => tagsChart(view, stats)),
          ),
      ),
    ),
  ];
}
