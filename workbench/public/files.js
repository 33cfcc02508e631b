// Loading and unloading files.

import { get, post, send } from "./api.js";
import { h } from "./dom.js";
import {
  answerCard,
  button,
  field,
  options,
  page,
  quiet,
  reasonOf,
  row,
  shopChanged,
  table,
} from "./widgets.js";
import { worded } from "./wording.js";

const KINDS = [
  "",
  "products",
  "classes",
  "needs",
  "orders",
  "baskets",
  "customers",
  "rules",
  "taxonomy",
];

/** @returns {Page & {load: (files: File[]) => Promise<void>}} */
export function filesPage() {
  const [reports, sources] = [answerCard(), answerCard()];
  const chooser = h("input", {
    type: "file",
    multiple: true,
    change: () => load([...(chooser.files ?? [])]),
  });
  const kind = h("select", {}, ...options(KINDS));
  const settings = h("textarea", { rows: 2, placeholder: "map=id=Article no\nskip_bad_rows" });

  /**
   * @param {File} file
   * @returns {Promise<Child[]>}
   */
  async function upload(file) {
    const parameters = new URLSearchParams({
      name: file.name,
      ...(kind.value && { as: kind.value }),
    });
    for (const line of settings.value.split("\n").filter((line) => line.trim())) {
      const [name, ...value] = line.split("=");
      parameters.append(name.trim(), value.join("=").trim());
    }
    /** @type {LoadReport} */
    const report = await (
      await send(`v1/load?${parameters}`, { method: "POST", body: file })
    ).json();
    return [
      ...report.files.map(({ source, summary }) => h("p", {}, `${source}: ${summary}`)),
      quiet(`${report.added} added, ${report.changed} changed, ${report.removed} removed.`),
      ...report.warnings.map((warning) => h("p", { class: "warning" }, worded(warning))),
    ];
  }

  /** @param {File[]} files */
  async function load(files) {
    await reports.answer(async () => {
      /** @type {Child[]} */
      const lines = [];
      for (const file of files) {
        lines.push(
          ...(await upload(file).catch((error) => [
            h("p", { class: "error", role: "alert" }, reasonOf(error)),
          ])),
        );
      }
      return lines;
    });
    chooser.value = "";
    shopChanged();
    await list();
  }

  /** @param {Source} source */
  async function unload({ name }) {
    if (!confirm(`Remove ${name}, with any orders and customers that it gave?`)) return;
    await post("unload", { sources: [name] });
    shopChanged();
    chooser.focus();
    await list();
  }

  function list() {
    return sources.answer(async () => {
      /** @type {Info} */
      const info = await get("info");
      const cells = (/** @type {Source} */ source) => [
        source.name,
        source.kind,
        ...[source.triples, source.orders, source.customers].map(
          (count) => count > 0 && count.toLocaleString(),
        ),
        button("Unload", () => unload(source)),
      ];
      return [
        table(["Source", "Kind", "Triples", "Orders", "Customers", ""], info.sources, cells) ??
          quiet("Nothing is loaded yet."),
      ];
    });
  }

  const purpose =
    "Drop files anywhere on the page: catalogues, ontologies, needs or orders. A file replaces one dropped before under its name.";
  const controls = h(
    "div",
    { class: "card" },
    row(
      field("Choose files", chooser),
      field("Read tables as", kind),
      field("Options, one a line", settings),
    ),
  );
  return { root: page("Files", purpose, controls, reports.root, sources.root), enter: list, load };
}
