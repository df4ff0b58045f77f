// The form in which a quarantined entity is mended. It may hold anything, whatever the model says.
import { fieldAt, inOrder, isCollection, isGroup, own } from "../api/model.js";
import { h } from "../ui/dom.js";
import { editorLine, itemsEditor, scalarEditor } from "../ui/editors.js";
import { checkbox, select } from "../ui/parts.js";

/**
 * @typedef {object} Line
 * @property {string} path
 * @property {string} [group] The group that it is a member of.
 * @property {string} name
 * @property {Node} node
 * @property {boolean} removable
 * @property {() => Value | false | undefined} fix
 */

/**
 * @param {Field} field
 * @param {Value | undefined} value
 * @param {string} [group]
 * @returns {Line[]}
 */
function linesOf(field, value, group) {
  const { name } = field;
  const path = group ? `${group}.${name}` : name;
  const line = { path, group, name, removable: Boolean(value) };
  if (!group && (value ? value.group : isGroup(field))) {
    const members = value?.group?.fields;
    const unknown = Object.keys(members ?? {}).filter(
      (each) => !field.members?.some((member) => member.name === each),
    );
    return [...(field.members ?? []), ...unknown.map((each) => ({ name: each }))].flatMap(
      (member) => linesOf(member, own(members, member.name), name),
    );
  }
  if (!group && (value ? value.collection : isCollection(field))) {
    const { node, rows } = itemsEditor(field, value?.collection?.items ?? []);
    const restated = () => ({
      collection: { op: value?.collection?.op, items: rows.flatMap((row) => row.read() ?? []) },
    });
    return [{ ...line, node, fix: () => rows.some((row) => row.changed()) && restated() }];
  }
  const { node, changed, read } = scalarEditor(path, field, value);
  return [{ ...line, node, fix: () => changed() && read() }];
}

/**
 * @param {Model} model
 * @param {QuarantineEntry} entry
 */
export function fixesForm(model, { entity, problem }) {
  const sources = (model.sources ?? []).map(({ name }) => name);
  const identity = [
    ...linesOf({ name: "_source", values: sources }, { text: entity.source }),
    ...linesOf({ name: "id" }, { text: entity.id }),
  ].map((line) => ({ ...line, removable: false }));
  const blamed = problem.cause === "CAUSE_REQUIRES_APPROVAL" ? "" : (problem.field ?? "");
  const faulty = fieldAt(model.fields, blamed.split(".")[0]);
  const absent = (model.fields ?? []).filter(({ name }) => !own(entity.fields, name));
  const wanted = absent.filter((field) => entity.unreadable || field === faulty);

  /** @type {(Line & {leftOut: () => boolean})[]} */
  const lines = [];
  /** @param {Line} line */
  const adopt = (line) => {
    const leaveOut = checkbox("Leave out", { "aria-label": `Leave out ${line.path}` });
    lines.push({ ...line, leftOut: () => leaveOut.input.checked });
    const shown = editorLine(line.path, line.node, line.removable && leaveOut.node);
    const isAtFault =
      [line.path, line.group].includes(blamed) || blamed.startsWith(`${line.path}.`);
    shown.classList.toggle("faulty", isAtFault);
    return shown;
  };
  const addField = () => {
    adder.before(...linesOf(fieldAt(model.fields, chooser.value), undefined).map(adopt));
    chooser.selectedOptions[0].remove();
    chooser.value = "";
  };
  const addable = absent.filter((field) => !wanted.includes(field)).map(({ name }) => name);
  const chooser = select([["", "Add a field…"], ...addable], "", {
    "aria-label": "Add a field",
    onchange: addField,
  });
  const adder = editorLine("", chooser);
  const first = [
    ...identity,
    ...(entity.time ? linesOf({ name: "_time" }, entity.time) : []),
    ...(entity.record ? linesOf({ name: "_record" }, { text: entity.record }) : []),
    ...inOrder(entity.fields, model.fields).flatMap(([field, value]) => linesOf(field, value)),
    ...wanted.flatMap((field) => linesOf(field, undefined)),
  ];

  /** @returns {Fixes} */
  function read() {
    /** @type {Map<string, Value>} */
    const set = new Map();
    for (const { name, group, fix, leftOut } of lines) {
      const value = !leftOut() && fix();
      if (!value) continue;
      if (group)
        set.set(group, { group: { fields: { ...set.get(group)?.group?.fields, [name]: value } } });
      else set.set(name, value);
    }
    return {
      set: Object.fromEntries(set),
      remove: lines.filter((line) => line.leftOut()).map(({ path }) => path),
    };
  }
  return {
    node: h("div", { class: "editor" }, first.map(adopt), addable.length > 0 && adder),
    read,
  };
}
