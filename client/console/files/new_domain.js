// First use: from a file to a model, its duplicates and a loaded domain.
import { previewFile, rpc } from "../api/hub.js";
import { fieldAt, pathsOf, textOf, valueAt } from "../api/model.js";
import { actor } from "../app/session.js";
import { markedAgainst } from "../ui/differences.js";
import { fill, form, h } from "../ui/dom.js";
import { capital, counted, grouped, percent, sentence } from "../ui/format.js";
import {
  badge,
  button,
  card,
  labelled,
  muted,
  notice,
  pageHead,
  table,
  tableRow,
  tile,
} from "../ui/parts.js";
import { later, waiting, whileBusy } from "../ui/states.js";
import { advise, inFormWords } from "./options.js";
import { filePicker } from "./picker.js";
import { runLoad } from "./progress.js";

/** @param {FilePreview} preview */
const figures = ({ rows, records, doubtful_pairs, problems }) =>
  h(
    "div",
    { class: "tiles" },
    tile(
      "Rows",
      grouped(rows),
      problems ? `${grouped(problems)} would be quarantined` : "all can be read",
    ),
    tile("Golden records", grouped(records), "once duplicates are joined"),
    tile(
      "Duplicates found",
      grouped(rows - records),
      `${percent(rows - records, rows)} of the rows`,
    ),
    tile("Doubtful pairs", grouped(doubtful_pairs), "left for a person to review"),
  );

/**
 * @param {FilePreview} preview
 * @param {HTMLInputElement} name Of the domain.
 */
function modelCard({ model, model_yaml }, name) {
  const rows = pathsOf(model, () => true).map((path) => {
    const compared = model.match?.learned?.compare?.find(({ fields }) => fields.includes(path));
    const type = sentence(fieldAt(model.fields, path).type ?? "", "FIELD_TYPE_");
    return tableRow(
      path,
      type,
      compared ? badge(sentence(compared.kind ?? "", "KIND_"), "good") : muted("Not compared"),
    );
  });
  const text = h("pre", {}, model_yaml);
  const renamed = () => model_yaml.replace(/^domain: .*/m, () => `domain: ${name.value}`);
  name.addEventListener("input", () => fill(text, renamed()));
  const yaml = h("details", {}, h("summary", {}, "As YAML"), text);
  return card(
    "Suggested model",
    counted(rows.length, "field"),
    table("even", ["Field", "Type", "Matched as"], rows),
    yaml,
  );
}

/** @param {FilePreview} preview */
function duplicatesCard({ model, duplicates, groups }) {
  if (groups === 0)
    return card(
      "Duplicates",
      null,
      h("p", { class: "hint" }, "No two rows look like the same thing."),
    );
  const paths = pathsOf(model);
  const rows = duplicates.flatMap((group) =>
    group.map(({ fields, line }, place) => {
      const cells = paths.map((path) =>
        markedAgainst(textOf(valueAt(fields, path)), textOf(valueAt(group[0].fields, path))),
      );
      const shown = tableRow(line ?? "", ...cells);
      shown.classList.toggle("first", place === 0);
      return shown;
    }),
  );
  const about = `${groups > duplicates.length ? `The first ${duplicates.length} of ` : ""}${counted(groups, "group")}`;
  return card("Duplicates", about, table("duplicates", ["Line", ...paths], rows));
}

/** @param {Model} model */
async function createDomain(model) {
  const { created } = await rpc("HubService/ApplyModel", { model, dry_run: true }).catch(
    (error) => {
      if (error.code !== "FAILED_PRECONDITION") throw error;
      return { created: false };
    },
  );
  if (!created)
    throw new Error(`there is a domain named ${model.domain} already; choose another name`);
  await rpc("HubService/ApplyModel", { model, actor: actor() });
}

/**
 * A load links each row as it comes. This clusters them all, as the preview did.
 * @param {string} domain
 * @param {(text: string) => void} say
 */
async function rematch(domain, say) {
  say("Looking for the last duplicates…");
  const { merges } = await rpc("StewardService/Rematch", { domain, decision: { actor: actor() } });
  return merges ? `A second look merged ${counted(merges, "more pair")}.` : "";
}

/**
 * @param {boolean} isFirst
 * @param {AbortSignal} signal
 * @param {() => Promise<unknown>} relist Brings the navigation up to date.
 */
export function newDomainPage(isFirst, signal, relist) {
  const result = h("div", { class: "part" });

  /**
   * @param {File} file
   * @param {Record<string, string>} options
   */
  async function showPreview(file, options) {
    const preview = await previewFile(file, options, signal).catch(advise);
    const name = h("input", { value: preview.model.domain, required: true });
    const report = h("div", { class: "part" });
    const load = async () => {
      const domain = name.value.trim();
      await createDomain({ ...preview.model, domain });
      picker.disabled = true;
      // The model now says how this source's columns are read.
      await runLoad(
        result,
        domain,
        file,
        { ...options, id: "", ignore: "", map: "", source: preview.source },
        (say) => rematch(domain, say),
      );
      await relist();
    };
    const notes = [
      ...preview.notes.map(inFormWords),
      preview.model.match?.learned?.note,
      !preview.has_ids &&
        "Rows with no id get one from their values, so a changed row counts as a new one. If a column holds ids, name it above.",
    ].flatMap((note) => (note ? h("p", {}, capital(note)) : []));
    return [
      figures(preview),
      notes.length > 0 && notice("warn", h("div", {}, notes)),
      form(
        { class: "card row bottom" },
        () => whileBusy(result, report, load),
        labelled("Name of the domain", name),
        button(`Load ${counted(preview.rows, "row")}`, "submit", { kind: "primary" }),
        h("p", { class: "hint" }, "Nothing is stored until then."),
      ),
      report,
      duplicatesCard(preview),
      modelCard(preview, name),
    ];
  }

  const picker = filePicker(signal, (file, options) =>
    fill(
      result,
      later(
        () => showPreview(file, options),
        waiting("Reading the file, and learning how its rows match."),
      ),
    ),
  );
  const about =
    "Start from a file. Ingot suggests a model, and shows the duplicates that it finds before anything is stored.";
  return [pageHead(isFirst ? "Welcome to Ingot" : "New domain", about), picker, result];
}
