// What is wrong with the ontology, grouped by code.

import { post } from "./api.js";
import { h } from "./dom.js";
import { answerCard, page, quiet, table } from "./widgets.js";

/** @param {Finding[]} findings of one code */
function group(findings) {
  const [{ severity, code }] = findings;
  const where = (/** @type {Finding} */ { file, line }) =>
    [file?.split("/").at(-1), line].filter(Boolean).join(":");
  return h(
    "details",
    { open: severity === "error" || findings.length <= 3 },
    h(
      "summary",
      {},
      h("strong", { class: severity }, severity),
      ` ${code} (${findings.length.toLocaleString()})`,
    ),
    table(["About", "Finding", "Where"], findings, (finding) => [
      finding.focus,
      h("div", {}, finding.message, ...(finding.causes ?? []).map(({ axiom }) => quiet(axiom))),
      where(finding),
    ]),
  );
}

/** @returns {Page} */
export function validationPage() {
  const { root: answers, answer } = answerCard();
  const ask = async () => {
    /** @type {Validation} */
    const { passed, findings, summary } = await post("validate", {});
    const groups = Map.groupBy(findings, (finding) => `${finding.severity} ${finding.code}`);
    const verdict = h(
      "h2",
      { class: !passed && "error" },
      passed ? "No errors" : "The ontology has errors",
    );
    return [verdict, ...[...groups.values()].map(group), h("div", {}, ...summary.map(quiet))];
  };
  const purpose = "Catalogue checks, OWL consistency, and any SHACL shapes among the loaded files.";
  return { root: page("Validation", purpose, answers), enter: () => answer(ask) };
}
