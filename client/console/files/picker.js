// Choosing a file. The hub does the reading.
import { fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { optionsForm } from "./options.js";

/**
 * @param {AbortSignal} signal
 * @param {(file: File, options: Record<string, string>) => void} onPick Also when an option changes.
 * @param {HTMLSelectElement} [source]
 */
export function filePicker(signal, onPick, source) {
  /** @type {File | undefined} */
  let file;
  const options = optionsForm(report, source);

  function report() {
    if (file) onPick(file, options.read());
  }
  /** @param {File | undefined} picked */
  function pick(picked) {
    if (!picked || node.disabled) return;
    if (file && file.name !== picked.name) options.reset(); // They were said of the other file.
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
  const node = h("fieldset", { class: "picker" }, zone, options.node);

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
