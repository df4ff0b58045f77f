// Charts, as plain elements that the style sheets size. Each also gives its figures as text.
import { h } from "./dom.js";
import { compact, grouped } from "./format.js";
import { table, tableRow } from "./parts.js";

/**
 * @param {number} share From 0 to 1.
 * @param {string} [tone] A class.
 */
export const meter = (share, tone = "") =>
  h("span", { class: `meter ${tone}`, "--share": Math.min(1, share || 0) }, share > 0 && h("i"));

/** @param {{label: string, share: number, figure: Content, address?: string, tone?: string}[]} bars */
export const barChart = (bars) =>
  h(
    "div",
    { class: "bars" },
    bars.map(({ label, share, figure, address, tone }) =>
      h(
        address ? "a" : "div",
        { href: address },
        h("span", { class: "clip", title: label }, label),
        meter(share, tone),
        h("span", { class: "figure" }, figure),
      ),
    ),
  );

/** @param {number} most The top of an axis that holds it, and whose half is a round number too. */
function roundTop(most) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return unit * ([2, 4, 6, 8].find((step) => step * unit >= most) ?? 10);
}

/**
 * Stacked columns.
 * @param {string[]} series Their names, in lower case, which are classes too.
 * @param {{label: string, counts: number[]}[]} periods
 */
export function columnChart(series, periods) {
  const sum = (/** @type {number[]} */ counts) => counts.reduce((a, b) => a + b, 0);
  const top = roundTop(Math.max(...periods.map(({ counts }) => sum(counts))));
  const columns = periods.map(({ label, counts }) => {
    const text = `${label}: ${counts.map((count, i) => `${grouped(count)} ${series[i]}`).join(", ")}`;
    const parts = counts.map(
      (count, i) => count > 0 && h("i", { class: series[i], "--share": count / top }),
    );
    return h("div", { role: "img", "aria-label": text, title: text }, parts);
  });
  const ends = new Set([periods[0], periods[periods.length - 1]]);
  const legend = series.map((name, i) =>
    h(
      "span",
      {},
      h("i", { class: name }),
      `${grouped(sum(periods.map(({ counts }) => counts[i])))} ${name}`,
    ),
  );
  return h(
    "figure",
    { class: "columns" },
    h(
      "div",
      { class: "axis" },
      [top, top / 2, 0].map((count) => h("span", {}, compact(count))),
    ),
    h("div", { class: "plot" }, columns),
    h(
      "div",
      { class: "periods" },
      [...ends].map(({ label }) => h("span", {}, label)),
    ),
    h("figcaption", {}, legend),
  );
}

/**
 * @param {string[]} names Of both the rows and the columns.
 * @param {(row: string, column: string) => {share: number, text: string, title: string, address: string}} cell
 */
export const heatMap = (names, cell) =>
  table(
    "heat",
    ["", ...names],
    names.map((name) =>
      tableRow(
        name,
        ...names.map((other) => {
          if (other === name) return null;
          const { share, text, title, address } = cell(name, other);
          return h("a", { href: address, title, "--share": share }, text);
        }),
      ),
    ),
  );
