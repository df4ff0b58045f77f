// Writes the filter language, so that any name or value is taken as it is.

/** @param {string} text */
const escaped = (text) => text.replace(/["\\*]/g, "\\$&");

/** @param {string} source */
export const fromSource = (source) => condition("_source", "is", source);

/** @param {(string | false | null | undefined)[]} conditions */
export function allOf(...conditions) {
  const given = conditions.filter((each) => typeof each === "string" && each.trim());
  return given.length === 1 ? String(given[0]) : given.map((each) => `(${each})`).join(" AND ");
}

/** @type {Record<string, (escaped: string) => string>} What follows the field, by operator. */
const TESTS = {
  is: (text) => ` = "${text}"`,
  "is not": (text) => ` != "${text}"`,
  contains: (text) => ` = "*${text}*"`,
  "starts with": (text) => ` = "${text}*"`,
  "is at least": (text) => ` >= "${text}"`,
  "is at most": (text) => ` <= "${text}"`,
  "has a value": () => ":*",
  "is empty": () => ":*",
};

export const OPERATORS = Object.keys(TESTS);

/**
 * @param {string} path
 * @param {string} operator One of OPERATORS.
 * @param {string} [value]
 */
export function condition(path, operator, value = "") {
  const name =
    /^[_a-z][\w.]*$/.test(path) && !/^(and|or|not)$/.test(path) ? path : `"${escaped(path)}"`;
  return `${operator === "is empty" ? "NOT " : ""}${name}${TESTS[operator](escaped(value))}`;
}
