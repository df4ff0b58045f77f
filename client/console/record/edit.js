// A steward's edit. Only what was touched is sent, so all else goes on following the sources.
import { isCollection, isGroup, itemValue, own, textOf } from "../api/model.js";
import { decide } from "../ui/decide.js";
import { h } from "../ui/dom.js";
import { editorLine, itemsEditor, scalarEditor } from "../ui/editors.js";
import { checkbox } from "../ui/parts.js";
import { sideBySide } from "../ui/values.js";
import { STEWARD } from "./sources.js";

/** @typedef {{lines: [name: string, editor: Node][], edit: () => Value | false}} FieldEditor */

/**
 * @param {Field} field
 * @param {Value | undefined} value
 * @returns {FieldEditor}
 */
function collectionEditor(field, value) {
  const { node, rows } = itemsEditor(field, value?.collection?.items ?? []);
  /** @param {Item} item */
  const keyOf = (item) =>
    JSON.stringify(
      field.key?.map((name) => textOf(own(item.fields, name))) ?? textOf(itemValue(item)),
    );
  const edit = () => {
    const changed = rows.filter((row) => row.changed());
    const kept = new Set(rows.flatMap((row) => row.read() ?? []).map(keyOf));
    const gone = changed.flatMap(({ before }) =>
      before && !kept.has(keyOf(before)) ? before : [],
    );
    const items = [
      ...gone.map((item) => ({ ...item, op: "COLLECTION_OP_DELETE" })),
      ...changed
        .flatMap((row) => row.read() ?? [])
        .map((item) => ({ ...item, op: "COLLECTION_OP_UPSERT" })),
    ];
    return items.length > 0 && { collection: { items } };
  };
  return { lines: [[field.name, node]], edit };
}

/**
 * @param {Field} field
 * @param {Value | undefined} value
 * @returns {FieldEditor}
 */
function groupEditor(field, value) {
  const members = (field.members ?? []).map((member) => {
    const path = `${field.name}.${member.name}`;
    return {
      name: member.name,
      path,
      ...scalarEditor(path, member, own(value?.group?.fields, member.name)),
    };
  });
  const edit = () => {
    const changed = members
      .filter((member) => member.changed())
      .map(({ name, read }) => [name, read()]);
    return changed.length > 0 && { group: { fields: Object.fromEntries(changed) } };
  };
  return { lines: members.map(({ path, node }) => [path, node]), edit };
}

/**
 * @param {Field} field
 * @param {Value | undefined} value
 * @returns {FieldEditor}
 */
function fieldEditor(field, value) {
  if (isCollection(field)) return collectionEditor(field, value);
  if (isGroup(field)) return groupEditor(field, value);
  const { node, changed } = scalarEditor(field.name, field, value);
  return { lines: [[field.name, node]], edit: () => changed() && { text: node.value } };
}

/**
 * @param {View} view
 * @param {Explanation} explained
 * @param {() => void} done
 */
export function edit(view, { record, fields: explanations = [] }, done) {
  const edited = explanations.filter(({ claims }) =>
    claims?.some(({ entity }) => entity === STEWARD),
  );
  const editors = (view.model.fields ?? []).map((field) => {
    const { name } = field;
    const release =
      edited.some((each) => each.field === name) &&
      checkbox("Release", { "aria-label": `Release ${name}` });
    return { name, release, ...fieldEditor(field, own(record.fields, name)) };
  });
  const changes = () => ({
    fields: Object.fromEntries(
      editors.map(({ name, edit }) => [name, edit()]).filter(([, value]) => value),
    ),
    release: editors
      .filter(({ release }) => release && release.input.checked)
      .map(({ name }) => ({ field: name })),
  });
  const lines = editors.map(({ lines, release }) =>
    lines.map(([name, node], place) =>
      editorLine(name, node, place === 0 && release && release.node),
    ),
  );
  decide(view, {
    title: "Edit this record",
    about:
      "An edit outranks every source until it is released. The sources' values are kept beneath it.",
    confirm: "Save the edit",
    inputs: h("div", { class: "editor" }, lines),
    records: [record],
    lacks() {
      const { fields, release } = changes();
      return (
        Object.keys(fields).length + release.length === 0 &&
        "Change a value to see the result here."
      );
    },
    send: (decision) =>
      view.write("StewardService/Edit", { ref: record.id, ...changes(), decision }),
    preview: (result, [before]) =>
      sideBySide(view.model, [
        ["Now", before],
        ["Afterwards", result.record],
      ]),
    done,
  });
}
