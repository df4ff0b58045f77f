// The entities of a record, and how each came to it.
import { hasRole } from "../app/session.js";
import { h } from "../ui/dom.js";
import { ago, signed } from "../ui/format.js";
import { button, code } from "../ui/parts.js";
import { unlink } from "./actions.js";

/** @type {Record<string, string>} */
const WAYS = {
  LINK_KIND_FIRST: "Made the record",
  LINK_KIND_RULE: "Matched",
  LINK_KIND_STEWARD: "Linked from quarantine",
  LINK_KIND_UNLINKED: "Unlinked into this record",
  LINK_KIND_RESTORED: "Brought the record back",
  LINK_KIND_LEARNED: "Matched",
  LINK_KIND_DISPLACED: "Split off by learned matching",
  LINK_KIND_NAMED: "Its source named the record",
  LINK_KIND_MERGED: "Merged in from",
};

/** @param {LinkStep} step */
const showStep = ({ kind, other, rule, score, actor, reason, time }) =>
  h(
    "small",
    {},
    WAYS[kind] ?? "Joined",
    other && [" ", h("bdi", {}, other)],
    rule && ` on ${rule}`,
    score !== undefined && ` with a score of ${signed(score)}`,
    actor && [" by ", h("bdi", {}, actor)],
    reason && [": ", h("q", {}, reason)],
    time && [" · ", ago(time)],
  );

/**
 * @param {View} view
 * @param {Explanation} explained
 * @param {boolean} changeable
 */
export function linkList(view, { record, links = [] }, changeable) {
  if (links.length === 0)
    return h("p", { class: "hint" }, "All of its entities have been deleted.");
  const mayUnlink = changeable && links.length > 1 && hasRole("STEWARD", view.domain);
  const items = links.map(({ entity, steps }) =>
    h(
      "li",
      {},
      h("div", {}, code(entity), steps?.map(showStep)),
      mayUnlink &&
        button("Unlink", () => unlink(view, record, entity), {
          kind: "small",
          label: `Unlink ${entity}`,
        }),
    ),
  );
  return h("ul", { class: "list" }, items);
}
