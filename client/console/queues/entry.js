// One quarantine entry, opened: its values to mend in place, and its ways out.
import { inOrder } from "../api/model.js";
import { actor, hasRole } from "../app/session.js";
import { decide } from "../ui/decide.js";
import { fill, form, h } from "../ui/dom.js";
import { sentence } from "../ui/format.js";
import { button, muted, notice, row } from "../ui/parts.js";
import { toast, whileBusy } from "../ui/states.js";
import { editorLine } from "../ui/editors.js";
import { linkChips, recordLink, showValue } from "../ui/values.js";
import { fixesForm } from "./fixes.js";

/** @param {string} cause */
export const resubmitWord = (cause) =>
  cause === "CAUSE_REQUIRES_APPROVAL" ? "Approve" : "Resubmit";

/** @param {QuarantineEntry["entity"]} entity */
export const entityName = ({ source = "?", id = "?" }) => `${source}:${id}`;

/** @param {EntityResult | undefined} result None if the write was thrown away. */
const outcomeOf = (result) =>
  result ? sentence(result.outcome, "OUTCOME_").toLowerCase() : "rejected";

/**
 * @param {View} view
 * @param {QuarantineEntry} entry
 * @param {Fixes} fixes
 * @param {"LINK" | "CREATE" | "REJECT"} action
 * @param {HubRecord} [record] To link to.
 */
function resolveAfterPreview(view, { number, entity }, fixes, action, record) {
  const [title, about] = {
    LINK: ["Link", "The entity joins this record, whatever the rules say."],
    CREATE: [
      "Create a record",
      "The entity gets a record of its own, which no rule joins to those that it matches.",
    ],
    REJECT: ["Reject", "The write is thrown away. This cannot be undone."],
  }[action];
  const resolution = { ...fixes, action: `QUARANTINE_ACTION_${action}`, ref: record?.id };
  decide(view, {
    ...{ title, about, confirm: title, danger: action === "REJECT", records: record && [record] },
    send: (decision) =>
      view.write("QueueService/ResolveQuarantine", { number, resolution, decision }),
    preview: ({ result }) =>
      result?.problem
        ? notice("warn", `It would stay in quarantine: ${result.problem.message}`)
        : notice("", `The write of ${entityName(entity)} would be ${outcomeOf(result)}.`),
    done({ result }) {
      toast(`Entry ${number}: ${outcomeOf(result)}`);
      view.reload();
    },
  });
}

/**
 * @param {View} view
 * @param {QuarantineEntry} entry
 * @param {HubRecord[]} candidates
 */
function mendingForm(view, entry, candidates) {
  const { number, problem } = entry;
  const fixes = fixesForm(view.model, entry);
  const report = h("div", { class: "part" });
  /** @param {boolean} dry_run */
  const send = async (dry_run) => {
    const resolution = { ...fixes.read(), action: "QUARANTINE_ACTION_RESUBMIT" };
    const decision = { actor: actor(), dry_run };
    return (await view.write("QueueService/ResolveQuarantine", { number, resolution, decision }))
      .result;
  };
  // Tried first, so that a fix that is not enough stays on the page to be worked on.
  const resubmit = async () => {
    const { problem: remaining } = (await send(true)) ?? {};
    if (remaining && remaining.cause === problem.cause)
      return fill(report, notice("bad", `Not yet: ${remaining.message}`));
    toast(`Entry ${number}: ${outcomeOf(await send(false))}`);
    if (!view.signal.aborted) view.reload();
  };
  /**
   * @param {"LINK" | "CREATE" | "REJECT"} action
   * @param {HubRecord} [record]
   */
  const resolving = (action, record) => () =>
    resolveAfterPreview(view, entry, fixes.read(), action, record);
  const node = form(
    { class: "stack" },
    () => whileBusy(node, report, resubmit),
    fixes.node,
    candidateList(view, candidates, (record) =>
      button("Link", resolving("LINK", record), { kind: "small" }),
    ),
    report,
    row(
      button(resubmitWord(problem.cause), "submit", { kind: "primary" }),
      candidates.length > 0 && button("Create a record", resolving("CREATE")),
      button("Reject", resolving("REJECT"), { kind: "danger" }),
    ),
  );
  return node;
}

/**
 * @param {View} view
 * @param {HubRecord[]} candidates
 * @param {(record: HubRecord) => Content} [action]
 */
function candidateList({ model }, candidates, action) {
  const items = candidates.map((record) =>
    h("li", {}, h("div", {}, recordLink(record, model), linkChips(record.links)), action?.(record)),
  );
  return (
    items.length > 0 && h("div", {}, h("h3", {}, "It matches"), h("ul", { class: "list" }, items))
  );
}

/**
 * @param {View} view
 * @param {Int64} number
 * @returns {Promise<Content>}
 */
export async function entryDetails(view, number) {
  const { entry } = await view.read("QueueService/GetQuarantine", { number });
  const { entity, origin, problem } = entry;
  const refs = problem.candidates;
  const candidates = Object.values(
    (refs && (await view.read("HubService/BatchGetRecords", { refs })).records) ?? {},
  );
  const facts = [
    `Entry ${number}`,
    entity.op === "ENTITY_OP_DELETE" && "a delete",
    origin && `from ${origin}`,
    entity.line && `line ${entity.line}`,
  ];
  // As sent, a reference is a source's id, which is no link.
  const values = inOrder(entity.fields, view.model.fields).map(([{ name }, value]) =>
    editorLine(name, h("div", {}, showValue(value, { name }, view.domain))),
  );
  return [
    muted(facts.filter(Boolean).join(", ")),
    entity.unreadable?.text && h("pre", {}, entity.unreadable.text),
    hasRole("STEWARD", view.domain)
      ? mendingForm(view, entry, candidates)
      : [h("div", { class: "editor" }, values), candidateList(view, candidates)],
  ];
}
