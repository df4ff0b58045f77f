// What differs: between two texts, letter by letter, and between two versions of a record.
import { fieldAt, itemValue } from "../api/model.js";
import { h } from "./dom.js";
import { code, muted } from "./parts.js";
import { showValue } from "./values.js";

const LONGEST_COMPARED = 300;
const MOST_MARKS = 2;
const segmenter = new Intl.Segmenter();

/**
 * @param {string[]} a
 * @param {string[]} b
 * @returns {boolean[]} Whether each of `a` is in a longest subsequence that the two share.
 */
function shared(a, b) {
  const lengths = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; --i) {
    for (let j = b.length - 1; j >= 0; --j) {
      lengths[i][j] =
        a[i] === b[j] ? lengths[i + 1][j + 1] + 1 : Math.max(lengths[i + 1][j], lengths[i][j + 1]);
    }
  }
  const kept = a.map(() => false);
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (a[i] === b[j]) [kept[i++], j] = [true, j + 1];
    else if (lengths[i + 1][j] >= lengths[i][j + 1]) ++i;
    else ++j;
  }
  return kept;
}

/**
 * `text`, with what `other` lacks marked: all of it, if the two have little in common.
 * @param {string} text
 * @param {string} other
 */
export function markedAgainst(text, other) {
  if (text === other || !other) return h("bdi", {}, text);
  const [letters, others] = [text, other].map((each) =>
    Array.from(segmenter.segment(each), (s) => s.segment),
  );
  const longer = Math.max(letters.length, others.length);
  const kept = longer > LONGEST_COMPARED ? [] : shared(letters, others);
  if (kept.filter(Boolean).length <= longer / 2) return h("bdi", {}, h("mark", {}, text));
  // Many scattered marks are harder to read than one.
  const starts = kept.filter((same, place) => !same && kept[place - 1] !== false).length;
  if (starts > MOST_MARKS) kept.fill(false, kept.indexOf(false), kept.lastIndexOf(false));
  const marked = h("bdi");
  for (let start = 0, end = 1; start < letters.length; ++end) {
    if (kept[end] === kept[start]) continue;
    const run = letters.slice(start, end).join("");
    marked.append(kept[start] ? run : h("mark", {}, run));
    start = end;
  }
  return marked;
}

/**
 * @param {Change} change
 * @param {Model} model
 */
export function showChange(change, model) {
  /**
   * @param {string} name
   * @param {Content} before
   * @param {Content} after
   */
  const line = (name, before, after) => [
    h("dt", {}, name),
    h(
      "dd",
      {},
      before && h("del", {}, before),
      before && after && muted(" → "),
      after && h("ins", {}, after),
    ),
  ];
  /**
   * @param {string} path
   * @param {(Value | undefined)[]} values
   */
  const valueLine = (path, ...values) => {
    const [before, after] = values.map(
      (value) => value && showValue(value, fieldAt(model.fields, path), model.domain),
    );
    return line(path, before, after);
  };
  return h(
    "dl",
    { class: "change" },
    change.linked?.map((entity) => line("Linked", null, code(entity))),
    change.unlinked?.map((entity) => line("Unlinked", code(entity), null)),
    change.fields?.map(({ field, before, after }) => valueLine(field, before, after)),
    change.items?.map(({ field, before, after }) =>
      valueLine(field, before && itemValue(before), after && itemValue(after)),
    ),
    change.reordered?.map((field) => [h("dt", {}, field), h("dd", {}, muted("Reordered"))]),
  );
}
