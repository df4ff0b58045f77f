// Saying how a file is to be read, and the hub's advice on that in the words of this form.
import { HubError } from "../api/hub.js";
import { form, h } from "../ui/dom.js";
import { button, labelled, select } from "../ui/parts.js";

/**
 * By the parameter of an upload. The hub's advice names each as the command line does.
 * @type {Record<string, {label: string, hint?: string, choices?: [string, string][], rare?: true}>}
 */
const OPTIONS = {
  source: { label: "Source" },
  id: { label: "Column of ids", hint: "id" },
  ignore: { label: "Columns to ignore", hint: "None" },
  map: { label: "Columns to rename", hint: "Column=field, …" },
  encoding: {
    label: "Encoding",
    choices: [
      ["", "UTF-8"],
      ["windows-1252", "Windows-1252"],
      ["utf-16", "UTF-16"],
    ],
  },
  dates: {
    label: "Order of dates",
    choices: [
      ["", "As the file shows"],
      ["dmy", "Day, month, year"],
      ["mdy", "Month, day, year"],
    ],
    rare: true,
  },
  decimal: {
    label: "Decimal mark",
    choices: [
      ["", "As the file shows"],
      ["point", "Point: 1,234.5"],
      ["comma", "Comma: 1.234,5"],
    ],
    rare: true,
  },
  timezone: { label: "Time zone", hint: "UTC, Europe/Berlin…", rare: true },
  header_line: { label: "Line of the header", hint: "0 if there is none", rare: true },
  multiline: {
    label: "Rows within quotes",
    choices: [
      ["", "Are a mistake"],
      ["true", "Are one cell"],
    ],
    rare: true,
  },
};

// Quoted text, which is the file's own, or a flag with its verb and its placeholder or choices.
const ADVICE = /"[^"]*"|(give )?--([a-z-]+)(?: \w+ or --\2 \w+| COLUMN(?:=\w+)?| N\b)?/g;

/**
 * Also unfolds the options that the message names.
 * @param {string} message
 */
export const inFormWords = (message) =>
  message.replace(ADVICE, (text, verb, flag = "") => {
    const name = flag.replace("-", "_");
    if (!Object.hasOwn(OPTIONS, name)) return text;
    if (OPTIONS[name].rare) document.querySelector(".options details")?.setAttribute("open", "");
    return `${verb ? "set " : ""}“${OPTIONS[name].label}”`;
  });

/**
 * @param {unknown} error Of an upload.
 * @returns {never}
 */
export function advise(error) {
  if (error instanceof HubError) error.message = inFormWords(error.message);
  throw error;
}

/**
 * @param {() => void} onChange
 * @param {HTMLSelectElement} [source]
 */
export function optionsForm(onChange, source) {
  const controls = Object.entries(OPTIONS).flatMap(([name, { label, hint, choices, rare }]) => {
    const control =
      name === "source"
        ? source
        : choices
          ? select(choices, "")
          : h("input", { placeholder: hint });
    return control ? [{ name, rare, control, node: labelled(label, control) }] : [];
  });
  let lastRead = "";
  const values = () => controls.map(({ name, control }) => [name, control.value.trim()]);
  // Enter, or a click on the button, is both a change and a submission.
  const changed = () => JSON.stringify(values()) !== lastRead && onChange();
  /** @param {true} [rare] */
  const nodes = (rare) => controls.filter((each) => each.rare === rare).map(({ node }) => node);
  const node = form(
    { class: "stack options", onchange: changed },
    changed,
    h("div", { class: "row bottom" }, nodes(), button("Read again", "submit")),
    h(
      "details",
      {},
      h("summary", {}, "Dates, numbers and layout"),
      h("div", { class: "row bottom" }, nodes(true)),
    ),
  );
  return {
    node,
    /** @returns {Record<string, string>} */
    read() {
      lastRead = JSON.stringify(values());
      return Object.fromEntries(values());
    },

    reset() {
      node.reset();
    },
  };
}
