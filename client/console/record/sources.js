// The golden values beside those of each source, with the winners and why they won.
import { own, textOf } from "../api/model.js";
import { h } from "../ui/dom.js";
import { dateTime } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { code, notice, table, tableRow } from "../ui/parts.js";
import { nothing, showValue } from "../ui/values.js";

export const STEWARD = "steward";

/** @type {Record<string, [won: string, lost: string]>} By the loser's verdict. */
const REASONS = {
  VERDICT_STEWARD: ["Steward's edit", "Overruled by an edit"],
  VERDICT_PLACEHOLDER: ["A real value", "A placeholder"],
  VERDICT_RANK: ["Best-ranked source", "Outranked"],
  VERDICT_RECENCY: ["Most recent", "Older"],
  VERDICT_REPLACED: ["Latest list", "Replaced"],
  VERDICT_DELETED: ["Added again", "Deleted"],
};

/** @type {Record<string, string>} */
const STRATEGIES = {
  SURVIVE_OLDEST: "Oldest",
  SURVIVE_FREQUENT: "Most frequent",
  SURVIVE_LONGEST: "Longest",
  SURVIVE_FULLEST: "Fullest",
  SURVIVE_MAX: "Greatest",
  SURVIVE_MIN: "Least",
};

/** @param {Claim} claim */
const wins = (claim) => claim.verdict === "VERDICT_WINS";

/**
 * @param {Claim} claim
 * @param {Claim[]} claims All on the same field or item.
 * @param {Field} field
 */
function reasonOf(claim, claims, field) {
  const strategy = STRATEGIES[field.survive ?? ""] ?? "Preferred";
  /** @param {Claim} loser */
  const reasons = (loser) =>
    REASONS[loser.verdict] ?? [strategy, `Not the ${strategy.toLowerCase()}`];
  /** @param {Claim} loser */
  const agrees = ({ value }) =>
    !value?.masked &&
    claims.some((each) => wins(each) && textOf(each.value, field) === textOf(value, field));
  if (!wins(claim)) return agrees(claim) ? "Agrees" : reasons(claim)[1];
  if (claim.entity === STEWARD) return REASONS.VERDICT_STEWARD[0];
  const beaten = claims.find((each) => !wins(each) && !agrees(each));
  if (beaten) return reasons(beaten)[0];
  return claims.length === 1 ? "Only source" : claims.every(wins) ? "In part" : "All agree";
}

/**
 * @param {View} view
 * @param {Explanation} explained
 */
export function sourcesTable({ model, domain }, { record, fields = [], truncated }) {
  const edited = fields.some(({ claims }) => claims?.some(({ entity }) => entity === STEWARD));
  const entities = [...(edited ? [STEWARD] : []), ...(record.links ?? [])];
  const stated = new Set([
    ...Object.keys(record.fields ?? {}),
    ...fields.map(({ field }) => field),
  ]);
  const all = model.fields ?? [];
  const empty = all.map(({ name }) => name).filter((name) => !stated.has(name));
  const rows = all
    .filter(({ name }) => stated.has(name))
    .map((field) => {
      const cells = new Map(entities.map((entity) => [entity, h("td")]));
      for (const { claims = [], key } of fields.filter((each) => each.field === field.name)) {
        for (const claim of claims) {
          const shown =
            textOf(claim.value) || !key ? showValue(claim.value, field, domain) : h("del", {}, key);
          cells.get(claim.entity)?.append(
            h(
              "div",
              {
                class: wins(claim) ? "claim wins" : "claim",
                title: claim.time && `Stated ${dateTime(claim.time)}`,
              },
              h("div", {}, shown),
              h("small", {}, wins(claim) && icon("check"), reasonOf(claim, claims, field)),
            ),
          );
        }
      }
      for (const cell of cells.values()) if (!cell.hasChildNodes()) cell.append(nothing());
      const golden = h(
        "td",
        { class: "golden" },
        showValue(own(record.fields, field.name), field, domain),
      );
      return tableRow(field.name, golden, ...cells.values());
    });
  const headings = entities.map((entity) => (entity === STEWARD ? "Stewards" : code(entity)));
  return [
    table(
      "sources",
      ["Field", h("th", { scope: "col", class: "golden" }, "Golden record"), ...headings],
      rows,
    ),
    empty.length > 0 && h("small", {}, `No value for ${empty.join(", ")}`),
    truncated &&
      notice(
        "warn",
        "The sources hold more than can be shown; ",
        code("ingot explain"),
        " takes a field.",
      ),
  ];
}
