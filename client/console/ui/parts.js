// The pieces that pages are made of.
import { h } from "./dom.js";
import { icon } from "./icons.js";

/**
 * @param {string} text
 * @param {(() => unknown) | "submit"} action
 * @param {object} [looks]
 * @param {string} [looks.kind] Any of primary, danger, quiet and small.
 * @param {import("./icons.js").IconName} [looks.icon]
 * @param {string} [looks.key] The key that does the same.
 * @param {string} [looks.label] Its name, where the text does not say enough.
 */
export function button(text, action, { kind = "", icon: picture, key, label } = {}) {
  const props = {
    class: `button ${kind}`,
    "aria-label": label,
    title: label,
    "aria-keyshortcuts": key,
  };
  return h(
    "button",
    action === "submit" ? props : { ...props, type: "button", onclick: () => action() },
    picture && icon(picture),
    text,
    key && h("kbd", { "aria-hidden": "true" }, key),
  );
}

/**
 * @param {Content} title
 * @param {Content} [about]
 * @param {Content[]} actions
 */
export const pageHead = (title, about, ...actions) =>
  h(
    "header",
    { class: "page-head" },
    h("div", {}, h("h1", {}, title), about && h("p", { class: "about" }, about)),
    row(actions),
  );

/**
 * @param {string} title
 * @param {Content} aside
 * @param {Content[]} content
 */
export const card = (title, aside, ...content) =>
  h(
    "section",
    { class: "card", "aria-label": title },
    h("header", {}, h("h2", {}, title), aside && h("div", { class: "about" }, aside)),
    content,
  );

/** @param {Content[]} content */
export const row = (...content) => h("div", { class: "row" }, content);

/** @param {Content[]} content */
export const stack = (...content) => h("div", { class: "stack" }, content);

/** @param {Content[]} content */
export const muted = (...content) => h("span", { class: "muted" }, content);

/** @param {string} text An id, or the like. */
export const code = (text) => h("code", {}, text);

/** @typedef {"" | "good" | "bad" | "warn"} Tone */

/**
 * @param {Content} text
 * @param {Tone} [tone]
 */
export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);

/**
 * @param {Tone} tone
 * @param {Content[]} content
 */
export const notice = (tone, ...content) =>
  h("div", { class: `notice ${tone}`, role: tone === "bad" ? "alert" : "status" }, content);

/**
 * @param {string} label
 * @param {string} figure
 * @param {Content} about
 * @param {string} [address]
 */
export const tile = (label, figure, about, address) =>
  h(
    address ? "a" : "div",
    { class: "tile", href: address },
    h("span", {}, label),
    h("strong", {}, figure),
    h("small", {}, about),
  );

/**
 * It scrolls sideways by itself where it is too wide.
 * @param {string} kind A class.
 * @param {Content[]} headings A `th` is taken as it is.
 * @param {HTMLTableRowElement[]} rows
 */
export function table(kind, headings, rows) {
  const cells = headings.map((each) =>
    each instanceof HTMLTableCellElement ? each : h("th", { scope: "col" }, each),
  );
  const head = h("thead", {}, h("tr", {}, cells));
  return h("div", { class: "scroll" }, h("table", { class: kind }, head, h("tbody", {}, rows)));
}

/**
 * @param {Content} heading
 * @param {Content[]} cells A `td` is taken as it is.
 */
export const tableRow = (heading, ...cells) =>
  h(
    "tr",
    {},
    h("th", { scope: "row" }, heading),
    cells.map((each) => (each instanceof HTMLTableCellElement ? each : h("td", {}, each))),
  );

/**
 * @param {string} label
 * @param {Content} control
 */
export const labelled = (label, control) =>
  h("label", { class: "labelled" }, h("span", {}, label), control);

/**
 * @param {string} label
 * @param {import("./dom.js").Props} [props]
 */
export function checkbox(label, props) {
  const input = h("input", { ...props, type: "checkbox" });
  return { input, node: h("label", { class: "check" }, input, label) };
}

/**
 * @param {(string | [value: string, label: string])[]} choices
 * @param {string | null} chosen It is offered too, if it is none of them.
 * @param {import("./dom.js").Props} [props]
 */
export function select(choices, chosen, props) {
  const pairs = choices.map((choice) => (Array.isArray(choice) ? choice : [choice, choice]));
  if (chosen && pairs.every(([value]) => value !== chosen)) pairs.push([chosen, chosen]);
  const options = pairs.map(([value, label]) =>
    h("option", { value, selected: value === chosen }, label),
  );
  return h("select", props, options);
}
