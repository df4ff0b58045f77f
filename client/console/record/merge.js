// Finding another record, and merging it into this one.
import { isActive, own, titleOf } from "../api/model.js";
import { decide, openDialog } from "../ui/decide.js";
import { fill, form, h } from "../ui/dom.js";
import { button, notice } from "../ui/parts.js";
import { INDEXING } from "../pages/search.js";
import { later, waiting } from "../ui/states.js";
import { linkChips, sideBySide } from "../ui/values.js";

/**
 * @param {View} view
 * @param {HubRecord} record
 * @param {HubRecord} other
 * @param {() => void} done
 */
function merge(view, record, other, done) {
  decide(view, {
    title: "Merge two records",
    about: "This record keeps its id, and the other's id leads to it. Unmerge takes it back.",
    confirm: "Merge",
    records: [record, other],
    send: (decision) =>
      view.write("StewardService/Merge", { ref: record.id, other_ref: other.id, decision }),
    preview: (result, [kept, taken]) =>
      sideBySide(view.model, [
        ["This record", kept],
        ["The other", taken],
        ["Merged", result.record],
      ]),
    done,
  });
}

/**
 * @param {View} view
 * @param {string} words Or a ref.
 */
async function candidates(view, words) {
  const { records } = await view.read("HubService/BatchGetRecords", { refs: [words] });
  const named = own(records, words);
  if (named && isActive(named)) return [named];
  return (await view.read("QueryService/SearchRecords", { words, limit: 10 })).records ?? [];
}

/**
 * @param {View} view
 * @param {HubRecord} record
 * @param {() => void} done
 */
export function pickAndMerge(view, record, done) {
  const words = h("input", {
    class: "grow",
    required: true,
    placeholder: "A name, an id or source:id",
    "aria-label": "The other record",
  });
  const found = h("div");
  /** @param {HubRecord} other */
  const choice = (other) => {
    const choose = () => {
      dialog.close();
      merge(view, record, other, done);
    };
    const title = h("strong", {}, titleOf(other, view.model));
    return h(
      "li",
      {},
      h("div", {}, title, linkChips(other.links)),
      button("Choose", choose, { kind: "small" }),
    );
  };
  const search = async () => {
    const others = (await candidates(view, words.value.trim())).filter(
      ({ id }) => id !== record.id,
    );
    return others.length
      ? h("ul", { class: "list" }, others.map(choice))
      : notice("", "No other record matches.");
  };
  const finder = form(
    { class: "row" },
    () => fill(found, later(search, waiting(INDEXING))),
    words,
    button("Find", "submit", { icon: "search" }),
  );
  const dialog = openDialog(
    view,
    "Merge with which record?",
    h("div", { class: "body" }, finder, found),
  );
}
