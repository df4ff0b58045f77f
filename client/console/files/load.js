// Loading a file into a domain that exists, after a dry run of it.
import { loadFile } from "../api/hub.js";
import { grantIn } from "../app/session.js";
import { fill, h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { button, card, pageHead, row, select, stack } from "../ui/parts.js";
import { later, waiting, whileBusy } from "../ui/states.js";
import { advise } from "./options.js";
import { filePicker } from "./picker.js";
import { outcomeBadges, runLoad } from "./progress.js";

/** @param {View} view */
export function loadPage(view) {
  const result = h("div", { class: "part" });
  const own = grantIn(view.domain)?.source;
  const names = own ? [own] : (view.model.sources ?? []).map(({ name }) => name);
  const source = select(names.length > 1 ? [["", "As each row says"], ...names] : names, null);

  /**
   * @param {File} file
   * @param {Record<string, string>} options
   */
  async function trial(file, options) {
    const predicted = await loadFile(
      view.domain,
      file,
      { ...options, dry_run: "true" },
      () => {},
    ).catch(advise);
    const load = async () => {
      picker.disabled = true;
      await runLoad(result, view.domain, file, options);
      picker.disabled = false;
      await view.recount();
    };
    const start = button(
      `Load ${counted(predicted.entities, "row")}`,
      () => whileBusy(result, result, load),
      { kind: "primary" },
    );
    return card(
      "What a load would do",
      "Nothing is stored yet",
      stack(outcomeBadges(predicted), row(start)),
    );
  }

  const picker = filePicker(
    view.signal,
    (file, options) =>
      fill(
        result,
        later(() => trial(file, options), waiting("Trying every row, and storing none.")),
      ),
    source,
  );
  return [
    pageHead(
      "Load a file",
      `Its rows are merged into ${view.domain}. A column finds its field by name.`,
    ),
    picker,
    result,
  ];
}
