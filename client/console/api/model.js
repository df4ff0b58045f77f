// Reading values by a model. Numbers stay as the text that the hub sent, so no digit is lost.

/**
 * A field may be named `constructor`, which every object seems to have.
 * @template T
 * @param {Record<string, T> | undefined} map
 * @param {string} name
 */
export const own = (map, name) => (map && Object.hasOwn(map, name) ? map[name] : undefined);

/** @param {Field} field */
export const isGroup = (field) => field.shape === "SHAPE_GROUP";

/** @param {Field} field */
export const isCollection = (field) => field.shape === "SHAPE_COLLECTION";

/**
 * @param {Field[] | undefined} fields
 * @param {string} path A name, or `field.member`.
 * @returns {Field} With nothing but its name if there is no such field.
 */
export function fieldAt(fields, path) {
  const [name, member] = path.split(".");
  const field = fields?.find((each) => each.name === name) ?? { name };
  return member === undefined ? field : fieldAt(field.members, member);
}

/**
 * @param {Values | undefined} values
 * @param {string} path A name, or `group.member`.
 */
export function valueAt(values, path) {
  const [name, member] = path.split(".");
  const value = own(values, name);
  return member === undefined || value?.masked ? value : own(value?.group?.fields, member);
}

/**
 * @param {Model} model
 * @param {(field: Field) => boolean} [opens] Whether to give a field's members in its place.
 * @returns {string[]}
 */
export function pathsOf(model, opens = isGroup) {
  return (model.fields ?? []).flatMap((field) =>
    field.members && opens(field)
      ? field.members.map((member) => `${field.name}.${member.name}`)
      : [field.name],
  );
}

/**
 * @param {Item} item
 * @returns {Value}
 */
export const itemValue = (item) => item.value ?? { group: { fields: item.fields } };

/**
 * @param {Values | undefined} values
 * @param {Field[] | undefined} fields
 * @returns {[Field, Value][]} In the order of `fields`, then those that it lacks.
 */
export function inOrder(values, fields) {
  const names = new Set([
    ...(fields ?? []).map((f) => f.name),
    ...Object.keys(values ?? {}).sort(),
  ]);
  return [...names].flatMap((name) => {
    const value = own(values, name);
    return value ? [[fields?.find((field) => field.name === name) ?? { name }, value]] : [];
  });
}

/**
 * @param {Value | undefined} value
 * @param {Field} [field]
 * @returns {string} Empty if there is no value.
 */
export function textOf(value, field) {
  if (!value) return "";
  if (value.masked) return "••••••";
  if (value.group) {
    const members = inOrder(value.group.fields, field?.members);
    return members.map(([member, each]) => textOf(each, member)).join(", ");
  }
  if (value.collection) {
    return (value.collection.items ?? []).map((item) => textOf(itemValue(item), field)).join("; ");
  }
  const { text, integer, decimal, boolean, date, timestamp } = value;
  return String(text ?? integer ?? decimal ?? boolean ?? date ?? timestamp ?? "");
}

/** @param {HubRecord} record */
export const isActive = (record) => record.state === "RECORD_STATE_ACTIVE";

/**
 * What a person would call the record: its name, or else its first text, or else a link.
 * @param {HubRecord} record
 * @param {Model} model
 */
export function titleOf(record, model) {
  const texts = inOrder(record.fields, model.fields)
    .filter(([field, value]) => value.text && field.type !== "FIELD_TYPE_REFERENCE")
    .map(([field, value]) => ({ name: field.name.toLowerCase(), text: textOf(value) }));
  /** @param {RegExp} pattern */
  const named = (pattern) => texts.find(({ name }) => pattern.test(name))?.text;
  const person = [named(/^(first|given|fore)_?name$/), named(/^(last|family|sur)_?name$/)];
  return (
    named(/^(full_?)?name$/) ||
    person.filter(Boolean).join(" ") ||
    named(/name|title/) ||
    texts[0]?.text ||
    record.links?.[0] ||
    record.id
  );
}
