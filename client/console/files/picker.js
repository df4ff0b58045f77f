// Choosing a file, and saying how it is to be read. The hub does the reading.
import { fill, form, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { button, labelled, select } from "../ui/parts.js";

/** @type {[string, string][]} */
const ENCODINGS = [
  ["", "UTF-8"],
  ["windows-1252", "Windows-1252"],
  ["utf-16", "UTF-16"],
];

/**
 * @param {AbortSignal} signal
 * @param {(file: File, options: Record<string, string>) => void} onPick Also when an option changes.
 * @param {HTMLSelectElement} [source]
 */
export function filePicker(signal, onPick, source) {
  /** @type {File | undefined} */
  let file;
  const id = h("input", { placeholder: "id" });
  const ignore = h("input", { placeholder: "None" });
  const encoding = select(ENCODINGS, "", { onchange: report });
  source?.addEventListener("change", report);

  function report() {
    if (file)
      onPick(file, {
        id: id.value,
        ignore: ignore.value,
        encoding: encoding.value,
        source: source?.value ?? "",
      });
  }
  /** @param {File | undefined} picked */
  function pick(picked) {
    if (!picked || node.disabled) return;
    file = picked;
    node.classList.add("picked");
    fill(words, h("strong", {}, file.name), h("small", {}, "Drop or choose another"));
    input.value = ""; // So that the same file, once mended, can be chosen again.
    report();
  }

  const input = h("input", {
    type: "file",
    "aria-label": "File",
    onchange: (event) => pick(event.target.files[0]),
  });
  const words = h(
    "span",
    {},
    h("strong", {}, "Drop a CSV file here, or choose one"),
    h("small", {}, "JSON and XML work too. Up to 64 MiB."),
  );
  const zone = h("label", { class: "drop" }, icon("upload"), words, input);
  const options = form(
    { class: "row bottom options" },
    report,
    source && labelled("Source", source),
    labelled("Column of ids", id),
    labelled("Columns to ignore", ignore),
    labelled("Encoding", encoding),
    button("Read again", "submit"),
  );
  const node = h("fieldset", { class: "picker" }, zone, options);

  // Anywhere on the page, or a near miss would have the browser leave it for the file.
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    /** @param {DragEvent} event */
    const listener = (event) => {
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type === "drop") pick(event.dataTransfer?.files[0]);
    };
    addEventListener(type, listener, { signal });
  }
  return node;
}
