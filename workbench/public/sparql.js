// Running SPARQL.

import { get, send } from "./api.js";
import { h, show } from "./dom.js";
import { answerCard, field, form, options, page, quiet, row, submit, table } from "./widgets.js";

const FIRST_QUERY = `SELECT ?owned ?needed (gw:degree(?a, ?b) AS ?degree) WHERE {
  ?a gw:needs ?b ; rdfs:label ?owned .
  ?b rdfs:label ?needed .
}
LIMIT 50`;

/** @returns {Page} */
export function sparqlPage() {
  const { root: answers, answer } = answerCard();
  /** @type {Record<string, string>} */
  let queries = {};
  const keydown = (/** @type {KeyboardEvent} */ event) =>
    event.key === "Enter" && (event.ctrlKey || event.metaKey) && ask();
  const text = h("textarea", { rows: 12, spellcheck: "false", keydown }, FIRST_QUERY);
  const preset = h("select", { change: () => (text.value = queries[preset.value]) });
  const bindings = h("input", { placeholder: "a=burger; b=buns", size: 30 });

  function ask() {
    return answer(async () => {
      // Under its name, a built-in query is checked for the bindings that it needs.
      const isBuiltIn = text.value === queries[preset.value] && text.value !== FIRST_QUERY;
      const body = new URLSearchParams({ query: isBuiltIn ? preset.value : text.value });
      for (const binding of bindings.value.split(";"))
        if (binding.trim()) body.append("bind", binding.trim());
      const response = await send("sparql", { method: "POST", body });
      if (!response.headers.get("Content-Type")?.includes("json"))
        return [h("pre", {}, await response.text())];
      /** @type {QueryResults} */
      const { boolean, head, results } = await response.json();
      if (!results) return [String(boolean)];
      const names = head.vars ?? [];
      const rows = table(names, results.bindings, (found) =>
        names.map((name) => found[name]?.value),
      );
      return [quiet(`Rows: ${results.bindings.length.toLocaleString()}`), rows];
    });
  }

  const controls = row(field("Start from", preset), field("Bindings", bindings), submit("Run"));
  const purpose =
    "Common prefixes are declared. Orders and customers are never visible here. Ctrl+Enter runs the query.";
  return {
    root: page("SPARQL", purpose, form(ask, field("Query", text), controls), answers),
    async enter() {
      if (preset.hasChildNodes()) return;
      queries = { "stated needs": FIRST_QUERY, ...(await get("queries")) };
      show(preset, ...options(Object.keys(queries)));
    },
  };
}
