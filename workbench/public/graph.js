// The needs around one thing: what needs it, what it needs, and what those need in turn.

import { describe } from "./api.js";
import { fill } from "./dom.js";
import { addressOf } from "./widgets.js";

const [WIDTH, HEIGHT, COLUMN, ROW, TOP] = [170, 28, 240, 38, 26];
const [MOST_IN_COLUMN, LONGEST_NAME] = [12, 23];
const CAPTIONS = ["Needed by", "", "Needs: degree 1", "Which need: degree 0.5"];

/** @typedef {Pick<Named, "id" | "name" | "kind">} Thing */

/**
 * @param {string} tag
 * @param {Record<string, unknown>} attributes
 * @param {...Child} children
 */
function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {Thing[]} things */
function distinct(things) {
  return [...new Map(things.map((thing) => [thing.id, thing])).values()];
}

/** @param {Description} centre */
export async function needsGraph(centre) {
  const needed = distinct(centre.needs.map((need) => need.to));
  const described = await Promise.all(needed.slice(0, MOST_IN_COLUMN).map(describe));
  const onward = described.flatMap((from) => from.needs.map((need) => ({ ...need, from })));
  const further = onward.filter(
    (need) => ![centre, ...needed].some((near) => near.id === need.to.id),
  );
  /** @type {Thing[][]} */
  const columns = [
    centre.needed_by.map((need) => need.from),
    [centre],
    needed,
    distinct(further.map((need) => need.to)),
  ];
  const rows = Math.min(MOST_IN_COLUMN + 1, Math.max(...columns.map((things) => things.length)));
  if (columns.flat().length === 1) return null;

  const first = columns[0].length > 0 ? 0 : 1;
  const left = (/** @type {number} */ column) => (column - first) * COLUMN + 1;
  const middle = (/** @type {number} */ column, /** @type {number} */ place) =>
    TOP + (place + 0.5 + (rows - Math.min(rows, columns[column].length)) / 2) * ROW;

  /**
   * @param {number} column of the thing that has the need
   * @param {{from: Thing, to: Thing, optional: boolean}} need
   */
  function edge(column, { from, to, optional }) {
    const [start, end] = [from, to].map(({ id }, step) =>
      columns[column + step].findIndex((thing) => thing.id === id),
    );
    if (Math.max(start, end) >= MOST_IN_COLUMN) return null;
    const [x1, y1, x2, y2] = [
      left(column) + WIDTH,
      middle(column, start),
      left(column + 1) - 7,
      middle(column + 1, end),
    ];
    const d = `M${x1} ${y1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`;
    return svg("path", {
      d,
      class: optional ? "edge optional" : "edge",
      "marker-end": "url(#arrow)",
    });
  }

  /**
   * @param {Thing[]} things
   * @param {number} column
   */
  function boxes(things, column) {
    const x = left(column) + WIDTH / 2;
    const box = (/** @type {Thing} */ thing, /** @type {number} */ place) => {
      const [y, letters] = [middle(column, place), [...thing.name]];
      return svg(
        "a",
        { href: addressOf(thing), class: thing === centre && "centre" },
        svg("title", {}, thing.name),
        svg("rect", { x: left(column), y: y - HEIGHT / 2, width: WIDTH, height: HEIGHT, rx: 6 }),
        svg(
          "text",
          { x, y },
          letters.length > LONGEST_NAME
            ? `${letters.slice(0, LONGEST_NAME - 1).join("")}…`
            : thing.name,
        ),
      );
    };
    const more = things.length - MOST_IN_COLUMN;
    return [
      things.length > 0 && svg("text", { x, y: 10, class: "caption" }, CAPTIONS[column]),
      ...things.slice(0, MOST_IN_COLUMN).map(box),
      more > 0 &&
        svg("text", { x, y: middle(column, MOST_IN_COLUMN), class: "caption" }, `and ${more} more`),
    ];
  }

  const arrow = {
    id: "arrow",
    viewBox: "0 0 8 8",
    refY: 4,
    markerWidth: 5,
    markerHeight: 5,
    orient: "auto",
  };
  return svg(
    "svg",
    {
      class: "graph",
      viewBox: `0 0 ${3 * COLUMN + WIDTH + 2} ${TOP + rows * ROW}`,
      "aria-label": "Graph of needs",
    },
    svg("marker", arrow, svg("path", { d: "M0 0L8 4L0 8Z" })),
    ...centre.needed_by.map((need) => edge(0, { ...need, to: centre })),
    ...centre.needs.map((need) => edge(1, { ...need, from: centre })),
    ...further.map((need) => edge(2, need)),
    ...columns.flatMap(boxes),
  );
}
