// Reviewing suggested needs.

import { post } from "./api.js";
import { h, show } from "./dom.js";
import {
  announce,
  answerCard,
  button,
  link,
  note,
  page,
  row,
  shopChanged,
  table,
} from "./widgets.js";

/** @returns {Page} */
export function suggestPage() {
  const { root: answers, answer } = answerCard();
  /** @type {Set<Suggestion>} */
  let undecided = new Set();

  /** @param {Suggestion[]} chosen */
  async function accept(chosen) {
    const needs = chosen.map(({ from, to, optional }) => ({
      from,
      to,
      state: optional ? "optional" : "required",
    }));
    await post("needs", { needs });
    announce(`Needs added: ${needs.length}.`);
    shopChanged();
  }

  /** @param {Suggestion} item */
  function verdict(item) {
    const cell = h("span", { tabindex: -1, class: "row" });
    /** @param {string} outcome */
    const decide = (outcome) => {
      undecided.delete(item);
      show(cell, outcome).focus();
    };
    const yes = button("Accept", () => accept([item]).then(() => decide("Accepted")));
    return show(
      cell,
      yes,
      button("Skip", () => decide("Skipped")),
    );
  }

  /** @returns {Promise<void>} */
  function ask() {
    return answer(async () => {
      /** @type {{items: Suggestion[], notes?: string[]}} */
      const { items, notes = [] } = await post("needs/suggest", {});
      undecided = new Set(items);
      return [
        items.length > 0 &&
          row(button("Accept all that are not skipped", () => accept([...undecided]).then(ask))),
        table(["This", "needs", "Kind", "Evidence", ""], items, (item) => [
          link({ id: item.from, name: item.from_name, kind: "class" }),
          link({ id: item.to, name: item.to_name, kind: "class" }),
          item.optional ? "optional" : "required",
          item.reason,
          verdict(item),
        ]),
        ...notes.map(note),
      ];
    });
  }

  const purpose =
    "Drafted from orders, class names and the model-labelled starter needs. Nothing is stored until you accept it.";
  return { root: page("Suggested needs", purpose, answers), enter: ask };
}
