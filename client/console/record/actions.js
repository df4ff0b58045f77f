// What a steward can decide about a record. Each decision is previewed first.
import { isActive } from "../api/model.js";
import { hasRole } from "../app/session.js";
import { decide } from "../ui/decide.js";
import { counted } from "../ui/format.js";
import { button, checkbox, notice } from "../ui/parts.js";
import { toast } from "../ui/states.js";
import { sideBySide } from "../ui/values.js";
import { edit } from "./edit.js";
import { erase, showDossier } from "./erasure.js";
import { pickAndMerge } from "./merge.js";
import { hasReferences } from "./references.js";

/**
 * @param {View} view
 * @param {string} text
 */
function saying(view, text) {
  return () => {
    toast(text);
    view.reload();
  };
}

/**
 * @param {View} view
 * @param {{record: HubRecord, other: HubRecord}} result
 * @param {HubRecord} before
 */
const splitPreview = (view, { record, other }, before) =>
  sideBySide(view.model, [
    ["Now", before],
    ["This record afterwards", record],
    ["The other record", other],
  ]);

/**
 * @param {View} view
 * @param {HubRecord} record
 * @param {string} entity
 */
export function unlink(view, record, entity) {
  decide(view, {
    title: `Unlink ${entity}`,
    about: "It moves to a new record, with all that it brought. No rule joins the two again.",
    confirm: "Unlink",
    records: [record],
    send: (decision) => view.write("StewardService/Unlink", { ref: entity, decision }),
    preview: (result, [before]) => splitPreview(view, result, before),
    done: saying(view, `Unlinked ${entity}`),
  });
}

/**
 * @param {View} view
 * @param {HubRecord} record
 */
function unmerge(view, record) {
  decide(view, {
    title: "Unmerge",
    about:
      "The other record of the latest merge gets its id and its entities back. No rule joins the two again.",
    confirm: "Unmerge",
    records: [record],
    send: (decision) => view.write("StewardService/Unmerge", { ref: record.id, decision }),
    preview: (result, [before]) => splitPreview(view, result, before),
    done: saying(view, "Unmerged the record"),
  });
}

/**
 * @param {View} view
 * @param {HubRecord} record
 */
function end(view, record) {
  const force = checkbox("End it even if other records refer to it");
  decide(view, {
    title: "End this record",
    about:
      "It keeps its values and its history, but matches nothing and takes no updates until it is restored.",
    confirm: "End the record",
    danger: true,
    inputs: hasReferences(view) && force.node,
    records: [record],
    send: (decision) =>
      view.write("StewardService/EndRecord", {
        ref: record.id,
        force: force.input.checked,
        decision,
      }),
    preview: (result, [before]) =>
      sideBySide(view.model, [
        ["Now", before],
        ["Afterwards", result.record],
      ]),
    done: saying(view, "Ended the record"),
  });
}

/**
 * @param {View} view
 * @param {HubRecord} record
 */
function restore(view, record) {
  decide(view, {
    title: "Restore this record",
    about: "It becomes active again.",
    confirm: "Restore",
    records: [record],
    send: (decision) => view.write("StewardService/RestoreRecord", { ref: record.id, decision }),
    preview: ({ record: after, clashes }, [before]) => [
      clashes &&
        notice(
          "warn",
          `It matches ${counted(clashes.length, "active record")}, to be filed for review.`,
        ),
      sideBySide(view.model, [
        ["Now", before],
        ["Afterwards", after],
      ]),
    ],
    done: saying(view, "Restored the record"),
  });
}

/**
 * @param {View} view
 * @param {Explanation} explained
 * @returns {Content}
 */
export function recordActions(view, explained) {
  const { record, links = [] } = explained;
  if (!hasRole("STEWARD", view.domain)) return null;
  const onRequest = [
    button("Dossier", () => showDossier(view, record), { kind: "quiet" }),
    hasRole("ADMIN", view.domain) && button("Erase", () => erase(view, record), { kind: "quiet" }),
  ];
  if (!isActive(record)) {
    return [
      button("Restore", () => restore(view, record), { icon: "undo", kind: "primary" }),
      onRequest,
    ];
  }
  const wasMerged = links.some(({ steps }) =>
    steps?.some(({ kind }) => kind === "LINK_KIND_MERGED"),
  );
  return [
    button("Edit", () => edit(view, explained, saying(view, "Saved the edit")), {
      icon: "edit",
      kind: "primary",
    }),
    button("Merge", () => pickAndMerge(view, record, saying(view, "Merged the records")), {
      icon: "merge",
    }),
    wasMerged && button("Unmerge", () => unmerge(view, record), { icon: "apart" }),
    button("End", () => end(view, record), { kind: "danger" }),
    onRequest,
  ];
}
