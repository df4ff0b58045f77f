// Two records side by side, with what each field says for or against their being one.
import { fieldAt, pathsOf, textOf, valueAt } from "../api/model.js";
import { markedAgainst } from "../ui/differences.js";
import { h } from "../ui/dom.js";
import { capital, sentence, signed } from "../ui/format.js";
import { badge, muted, notice, table, tableRow } from "../ui/parts.js";
import { linkChips, recordLink, showValue } from "../ui/values.js";

/**
 * A bar from the middle: to the right for the two being one, to the left against.
 * @param {number} bits
 * @param {number} most
 * @param {string} about
 */
const weight = (bits, most, about) =>
  h(
    "div",
    { class: bits < 0 ? "weight against" : "weight" },
    h("span", { class: "balance" }, h("i", { "--share": Math.abs(bits) / most })),
    h("strong", {}, signed(bits)),
    h("small", {}, about),
  );

/** @param {ComparisonTrial} trial */
function trialBadge({ comparison: { method, threshold }, value, other_value, score = 0, holds }) {
  if (!value || !other_value) return null;
  if (threshold)
    return badge(
      `${Math.floor(score * 100)}% alike, needs ${Math.round(threshold * 100)}%`,
      holds ? "good" : "bad",
    );
  return holds
    ? badge(method === "METHOD_SOUNDEX" ? "Sound alike" : "Equal", "good")
    : badge("Different", "bad");
}

/**
 * @param {Candidate} comparison
 * @param {string} path
 * @returns {Content}
 */
function evidence({ score, rules = [] }, path) {
  const shares = score?.shares ?? [];
  const share = shares.find(({ fields }) => fields.includes(path));
  if (share && share.fields[0] !== path) return muted(`Counted with ${share.fields[0]}`);
  if (share?.level === "missing") return muted("Missing on one side");
  if (share) {
    const most = Math.max(1, ...shares.map(({ bits = 0 }) => Math.abs(bits)));
    return weight(share.bits ?? 0, most, sentence(share.level));
  }
  const trials = rules
    .toSorted((a, b) => Number(!a.holds) - Number(!b.holds))
    .flatMap((rule) => rule.comparisons ?? []);
  const trial = trials.find(
    ({ comparison: { field } }) => field === path || field.startsWith(`${path}.`),
  );
  return trial && trialBadge(trial);
}

/**
 * @param {Model} model
 * @param {[HubRecord, HubRecord]} pair
 * @param {Candidate} comparison
 * @param {HubRecord} [merged] What a merge would give.
 */
export function comparisonTable(model, pair, comparison, merged) {
  const rows = pathsOf(model).flatMap((path) => {
    const field = fieldAt(model.fields, path);
    const values = pair.map((record) => valueAt(record.fields, path));
    const texts = values.map((value) => textOf(value, field));
    if (!texts.some(Boolean)) return [];
    const sides = values.map((value, side) =>
      texts[0] === texts[1] || !texts[side]
        ? showValue(value, field, model.domain)
        : markedAgainst(texts[side], texts[1 - side]),
    );
    const result = merged
      ? [h("td", { class: "golden" }, showValue(valueAt(merged.fields, path), field, model.domain))]
      : [];
    return tableRow(path, ...sides, evidence(comparison, path), ...result);
  });
  const links = pair.map((record) => linkChips(record.links));
  return table(
    "comparison",
    [
      "Field",
      ...pair.map((record) => recordLink(record, model)),
      comparison.score ? "Share of the score" : "By the rules",
      ...(merged ? [h("th", { scope: "col", class: "golden" }, "If merged")] : []),
    ],
    [
      ...rows,
      tableRow(
        "Links",
        ...links,
        null,
        ...(merged ? [h("td", { class: "golden" }, linkChips(merged.links))] : []),
      ),
    ],
  );
}

/** @param {Score} score */
function scoreSum({
  total = 0,
  prior = 0,
  same_source,
  lookalikes,
  shares = [],
  link = 0,
  review = 0,
}) {
  const margin = Math.max(2, link - review);
  const [low, high] = [Math.min(total, review) - margin, Math.max(total, link) + margin];
  /** @param {number} bits */
  const place = (bits) => (bits - low) / (high - low);
  const parts = [
    `${signed(shares.reduce((sum, { bits = 0 }) => sum + bits, 0))} from the fields`,
    `${signed(prior)} for any two records`,
    same_source && `${signed(same_source)} for sharing a source`,
    lookalikes && `${signed(lookalikes)} as lookalikes`,
  ];
  return h(
    "div",
    { class: "score" },
    h("strong", {}, signed(total), h("small", {}, " bits")),
    h(
      "div",
      { class: "gauge", "--review": place(review), "--link": place(link), "--total": place(total) },
      ["Apart", `Review ${signed(review)}`, `Link ${signed(link)}`].map((text) =>
        h("small", {}, text),
      ),
      h("i"),
    ),
    muted(parts.filter(Boolean).join(", ")),
  );
}

/**
 * The comparison as a whole: its score, each rule, and what stands in the way.
 * @param {Candidate} comparison
 */
export const comparisonSummary = ({ score, rules, obstacles }) => [
  obstacles?.map((obstacle) => notice("warn", capital(obstacle))),
  score && scoreSum(score),
  rules &&
    h(
      "ul",
      { class: "rules" },
      rules.map(({ rule, holds, review }) =>
        h(
          "li",
          {},
          holds ? badge(review ? "Asks for review" : "Holds", "good") : badge("Does not hold"),
          rule,
        ),
      ),
    ),
];
