// A person's two requests: to be told all that is held on them, and to have it erased.
import { titleOf } from "../api/model.js";
import { go, href } from "../app/address.js";
import { forgetLastDecision } from "../queues/review.js";
import { decide, openDialog } from "../ui/decide.js";
import { h } from "../ui/dom.js";
import { counted, grouped, sentence } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { checkbox, notice, row, table, tableRow } from "../ui/parts.js";
import { later, toast } from "../ui/states.js";
import { linkChips } from "../ui/values.js";

/** @type {Record<string, string>} By the kind of a dossier's part. */
const HELD = {
  record: "Golden records",
  entity: "Entities",
  change: "Versions",
  trace: "Traces in other records' history",
  quarantine_entry: "Quarantine entries",
  review: "Open reviews",
  dead_letter: "Dead letters",
  referrer: "Records that refer to it",
};

/**
 * @param {View} view
 * @param {string} ref
 */
async function dossierParts(view, ref) {
  const parts = [];
  /** @type {string | undefined} */
  let page_token = "";
  while (page_token !== undefined) {
    /** @type {Responses["ErasureService/GetDossier"]} */
    const page = await view.read("ErasureService/GetDossier", { ref, page_token });
    parts.push(...(page.parts ?? []));
    page_token = page.next_page_token;
  }
  return parts;
}

/**
 * @param {View} view
 * @param {HubRecord} record
 */
export function showDossier(view, record) {
  const { id } = record;
  const summary = later(async () => {
    const parts = await dossierParts(view, id);
    const kinds = parts.flatMap(Object.keys).filter((key) => key !== "record_id");
    const rows = [...new Set(kinds)].map((kind) =>
      tableRow(HELD[kind] ?? sentence(kind), grouped(kinds.filter((each) => each === kind).length)),
    );
    const file = URL.createObjectURL(
      new Blob([JSON.stringify({ parts }, null, 2)], { type: "application/json" }),
    );
    dialog.addEventListener("close", () => URL.revokeObjectURL(file));
    const save = h(
      "a",
      { class: "button primary", href: file, download: `${id}.json` },
      icon("download"),
      "Save as JSON",
    );
    return [table("even", ["What is held", "How many"], rows), row(save)];
  });
  const about = h(
    "p",
    { class: "about" },
    "All that the hub holds on ",
    h("bdi", {}, titleOf(record, view.model)),
    ", past values included.",
  );
  const dialog = openDialog(view, "Dossier", about, h("div", { class: "body" }, summary));
}

/** @param {Responses["ErasureService/Erase"]} erased */
function erasurePreview({
  records = [],
  quarantine_entries = [],
  former_records,
  doubtful_entries,
}) {
  const merged = records.flatMap(({ merged_records = [] }) => merged_records);
  return [
    table(
      "even",
      ["What goes", ""],
      [
        tableRow(
          "Entities",
          linkChips(
            records.flatMap(({ entities = [] }) => entities),
            50,
          ),
        ),
        tableRow("Records merged into it", linkChips(merged, 50)),
        tableRow("Quarantine entries", grouped(quarantine_entries.length)),
      ],
    ),
    former_records &&
      notice(
        "",
        `Its entities are also taken out of the history of ${counted(former_records.length, "other record")}.`,
      ),
    doubtful_entries &&
      notice(
        "warn",
        `These quarantine entries stay, as they may be another person's: ${doubtful_entries.map(({ number }) => number).join(", ")}. If not, erase them with the command "ingot erase".`,
      ),
  ];
}

/**
 * @param {View} view
 * @param {HubRecord} record
 */
export function erase(view, record) {
  decide(view, {
    title: "Erase this record",
    about: [
      h("strong", {}, h("bdi", {}, titleOf(record, view.model))),
      " goes for good, with its history, and its sources cannot send it again. The reason is kept, so name nobody in it.",
    ],
    confirm: "Erase for good",
    danger: true,
    inputs: checkbox("I know that this cannot be undone", { required: true }).node,
    records: [record],
    send: (decision) => view.write("ErasureService/Erase", { refs: [record.id], decision }),
    preview: erasurePreview,
    done() {
      forgetLastDecision(view.domain); // It may name the person.
      toast("Erased the record");
      go(href([view.domain, "records"]));
    },
  });
}
