// The hierarchy, with each thing's needs and merchant rule to edit.

import { describe, exactName, get, post } from "./api.js";
import { h } from "./dom.js";
import { needsGraph } from "./graph.js";
import { picker } from "./picker.js";
import { spellScore } from "./recommend.js";
import { tree } from "./tree.js";
import {
  addressOf,
  announce,
  answerCard,
  button,
  field,
  link,
  money,
  page,
  quiet,
  row,
  shopChanged,
  table,
} from "./widgets.js";

/** @type {Record<string, MerchantRule["treatment"]>} */
const TREATMENTS = {
  none: null,
  pin: "pin",
  "boost ×2": { boost: 2 },
  "lower ×0.5": { boost: 0.5 },
  block: "block",
};

/** @returns {Page} */
export function browsePage() {
  const { root: details, answer } = answerCard();
  const visit = (/** @type {Named} */ thing) => void (location.hash = addressOf(thing));
  const classes = tree(visit);
  /** @type {Pick<Named, "id" | "kind"> | undefined} */
  let shown;
  let isTreeStale = true;
  addEventListener("shopchange", () => (isTreeStale = true));

  async function draw() {
    await answer(async () => {
      if (!shown) return [quiet("This shop has no classes. Search for a product.")];
      const thing = await describe(shown);
      const [graph, rule, similar] = await Promise.all([
        needsGraph(thing),
        ruleField(thing),
        similarTable(thing),
        classes.reveal(thing),
      ]);
      const basket = `#recommend?${new URLSearchParams({ basket: exactName(thing), name: thing.name })}`;
      const above = thing.ancestors.toReversed().flatMap((ancestor) => [link(ancestor), " › "]);
      return [
        h(
          "div",
          {},
          h("p", {}, ...above),
          h("h2", {}, thing.name),
          quiet(`${thing.kind} ${thing.id}`),
        ),
        graph,
        needsTable(thing) ?? quiet("It has no needs yet."),
        row(...needAdder(thing), rule, h("a", { href: basket }, "Try it in a basket")),
        factsTable(thing),
        ...similar,
      ];
    });
  }

  /**
   * @param {{id: string, name: string}} from
   * @param {Named} to
   * @param {"required" | "optional" | "removed"} state
   */
  async function setNeed(from, to, state) {
    await post("needs", { needs: [{ from: exactName(from), to: exactName(to), state }] });
    announce(`${from.name} ${state === "removed" ? "no longer needs" : "now needs"} ${to.name}.`);
    shopChanged();
    await draw();
    details.querySelector("input")?.focus();
  }

  /** @param {Description} thing */
  function needsTable(thing) {
    return table(["Needs", "Stated of", "Kind", ""], thing.needs, ({ from, to, optional }) => [
      link(to),
      from.id === thing.id ? "itself" : link(from),
      optional ? "optional" : "required",
      from.id === thing.id && button("Remove", () => setNeed(from, to, "removed")),
    ]);
  }

  /** @param {Description} thing */
  function needAdder(thing) {
    const isOptional = h("input", { type: "checkbox" });
    const add = (/** @type {Named} */ to) =>
      setNeed(thing, to, isOptional.checked ? "optional" : "required");
    return [picker("Add a need", add), h("label", {}, isOptional, "as optional")];
  }

  const finder = h("div", { class: "card stack" }, picker("Find", visit), classes.root);
  const purpose =
    "Browse classes and products, and say what needs what. Everything below a class inherits its needs.";
  return {
    root: page("Hierarchy", purpose, h("div", { class: "split" }, finder, details)),
    async enter(parameters) {
      const id = parameters.get("id");
      const first =
        isTreeStale && !classes.root.contains(document.activeElement)
          ? await classes.reload()
          : undefined;
      isTreeStale &&= !first;
      shown = id ? { id, kind: parameters.get("kind") ?? "class" } : (shown ?? first);
      await draw();
    },
  };
}

/** @param {Description} thing */
async function ruleField(thing) {
  /** @type {{rules: MerchantRule[]}} */
  const { rules } = await get("rules");
  const held = rules.find((rule) => [thing.id, thing.iri].includes(rule.target))?.treatment ?? null;
  const choices = { ...TREATMENTS };
  const nameOfHeld = () =>
    Object.keys(choices).find((name) => JSON.stringify(choices[name]) === JSON.stringify(held));
  if (!nameOfHeld() && held instanceof Object) choices[`boost ×${held.boost}`] = held;
  const change = async () => {
    await post("rules", { target: exactName(thing), treatment: choices[select.value] });
    announce(`Rule for ${thing.name}: ${select.value}.`);
  };
  const select = h(
    "select",
    { change },
    ...Object.keys(choices).map((name) => h("option", { selected: name === nameOfHeld() }, name)),
  );
  return field("Merchant rule", select);
}

/** @param {Description} thing */
function factsTable(thing) {
  const own = {
    price: money(thing.price),
    stock: thing.stock,
    year: thing.year,
    available: thing.available ? null : "no",
  };
  const facts = [...Object.entries(own), ...Object.entries(thing.attributes)].filter(
    ([, value]) => value !== null && value !== "",
  );
  return table(["Attribute", "Value"], thing.kind === "class" ? [] : facts, ([name, value]) => [
    name,
    [value].flat().join("; "),
  ]);
}

/** @param {Description} thing */
async function similarTable(thing) {
  if (thing.kind !== "product") return [];
  /** @type {List} */
  const { items } = await post("similar", { product: thing.id, n: 5 });
  return [
    table(["Similar product", "Score", "Reason", "Details"], items, (item) => [
      link(item),
      spellScore(item.score),
      item.reason,
      item.details ?? "",
    ]),
  ];
}
