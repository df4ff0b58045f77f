// Inputs for values. Everything is sent as text, which the hub converts and checks.
import { fieldAt, own, textOf } from "../api/model.js";
import { h } from "./dom.js";
import { button, select } from "./parts.js";

/** @type {Record<string, string>} */
const HINTS = {
  FIELD_TYPE_DATE: "YYYY-MM-DD",
  FIELD_TYPE_TIMESTAMP: "YYYY-MM-DDThh:mm:ssZ",
  FIELD_TYPE_REFERENCE: "The id of its target",
};

/**
 * @param {string} label
 * @param {Field} field
 * @param {Value | undefined} value
 * @param {string} [hint]
 */
export function scalarEditor(label, field, value, hint) {
  const text = textOf(value);
  const props = {
    "aria-label": label,
    placeholder: own(HINTS, field.type ?? "") ?? hint,
    spellcheck: "false",
  };
  const choices = field.type === "FIELD_TYPE_BOOLEAN" ? ["true", "false"] : field.values;
  const node = choices
    ? select(["", ...choices], text, props)
    : /[\r\n]/.test(text)
      ? h("textarea", props, text)
      : h("input", { ...props, value: text });
  const first = node.value; // Not always `text`: a browser changes line ends.
  const changed = () => node.value !== first;
  return { node, changed, read: () => (changed() ? { text: node.value } : value) };
}

/**
 * @param {Field} field
 * @param {Item} [before]
 */
function itemEditor(field, before) {
  const names = new Set([
    ...(field.members ?? []).map(({ name }) => name),
    ...Object.keys(before?.fields ?? {}),
  ]);
  const members = [...names].map((name) => ({
    name,
    ...scalarEditor(
      `${field.name}.${name}`,
      fieldAt(field.members, name),
      own(before?.fields, name),
      name,
    ),
  }));
  const plain = names.size === 0 ? scalarEditor(field.name, field, before?.value) : undefined;
  const editors = plain ? [plain] : members;
  const remove = () => {
    node.hidden = true;
    node.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const node = h(
    "div",
    { class: "item-editor" },
    editors.map((editor) => editor.node),
    button("", remove, {
      icon: "close",
      kind: "quiet",
      label: `Remove this item of ${field.name}`,
    }),
  );
  return {
    node,
    before,
    changed: () => (node.hidden ? Boolean(before) : editors.some((editor) => editor.changed())),
    /** @returns {Item | undefined} */
    read() {
      if (node.hidden || editors.every((editor) => !editor.node.value)) return undefined;
      if (plain) return { op: before?.op, value: plain.read() };
      const stated = members.flatMap(({ name, read }) => (read() ? [[name, read()]] : []));
      return { op: before?.op, fields: Object.fromEntries(stated) };
    },
  };
}

/**
 * @param {Field} field
 * @param {Item[]} items
 */
export function itemsEditor(field, items) {
  const rows = items.map((item) => itemEditor(field, item));
  const add = () => {
    const added = itemEditor(field);
    rows.push(added);
    adder.before(added.node);
    added.node.querySelector("input")?.focus();
  };
  const adder = button("Add", add, {
    icon: "plus",
    kind: "quiet small",
    label: `Add to ${field.name}`,
  });
  return {
    node: h(
      "div",
      { class: "items-editor" },
      rows.map(({ node }) => node),
      adder,
    ),
    rows,
  };
}

/**
 * One line of a form.
 * @param {string} name
 * @param {Content} editor
 * @param {Content} [option]
 */
export const editorLine = (name, editor, option) =>
  h("div", { class: "editor-line" }, h("span", {}, name), editor, h("span", {}, option));
