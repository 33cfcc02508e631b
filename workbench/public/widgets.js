// The pieces that pages are made of.

import { find, h, show } from "./dom.js";
import { worded } from "./wording.js";

/** A long table grows by this many rows at a time, which keeps the page quick. */
const ROWS_AT_ONCE = 100;
let statusTimer = 0;

/**
 * @param {string} message
 * @param {boolean} [isFailure]
 */
export function announce(message, isFailure = false) {
  const status = show(find("#status"), message);
  status.classList.toggle("failed", isFailure);
  clearTimeout(statusTimer);
  statusTimer = setTimeout(() => show(status), isFailure ? 12000 : 4000);
}

/** @param {unknown} error */
export function reasonOf(error) {
  return error instanceof Error ? worded(error.message) : String(error);
}

/** Tells every page that the shop is no longer what it showed. */
export function shopChanged() {
  dispatchEvent(new Event("shopchange"));
}

/** A place for answers. Only the latest question's is shown, and a failure stands in its place. */
export function answerCard() {
  const root = h("div", { class: "card stack" });
  let latest = 0;
  /** @param {() => Promise<Child[]>} ask */
  async function answer(ask) {
    const turn = ++latest;
    root.ariaBusy = "true";
    if (!root.hasChildNodes()) show(root, quiet("Working…"));
    const content = await ask().catch((error) => [
      h("p", { class: "error", role: "alert" }, reasonOf(error)),
    ]);
    if (turn === latest) show(root, ...content).ariaBusy = "false";
  }
  return { root, answer };
}

/**
 * @param {string} title
 * @param {string} purpose
 * @param {...Child} content
 */
export function page(title, purpose, ...content) {
  return h(
    "section",
    { class: "stack" },
    h("div", {}, h("h1", { tabindex: -1 }, title), quiet(purpose)),
    ...content,
  );
}

/** @param {string} text */
export function quiet(text) {
  return h("p", { class: "quiet" }, text);
}

/** @param {string} message one of the engine's, which may name a field */
export function note(message) {
  return quiet(worded(message));
}

/**
 * @param {() => unknown} submit
 * @param {...Child} content
 */
export function form(submit, ...content) {
  const onSubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    submit();
  };
  return h("form", { class: "card stack", submit: onSubmit }, ...content);
}

/** @param {...Child} content */
export function row(...content) {
  return h("div", { class: "row" }, ...content);
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return h("label", {}, label, control);
}

/** @param {string[]} values the empty one reads "any" */
export function options(values) {
  return values.map((value) => h("option", { value }, value || "any"));
}

/**
 * @param {string} label
 * @param {() => unknown} click
 */
export function button(label, click) {
  return h("button", { type: "button", click }, label);
}

/** @param {string} label */
export function submit(label) {
  return h("button", { class: "primary" }, label);
}

/** @param {{id: string, kind?: string}} thing */
export function addressOf({ id, kind = "product" }) {
  return `#browse?${new URLSearchParams({ id, kind })}`;
}

/** @param {{id: string, name: string, kind?: string}} thing */
export function link(thing) {
  return h("a", { href: addressOf(thing), title: thing.id }, thing.name);
}

/** @param {number | null | undefined} amount */
export function money(amount) {
  return amount?.toFixed(2) ?? "";
}

/**
 * @template T
 * @param {string[]} header
 * @param {T[]} items
 * @param {(item: T, place: number) => Child[]} cells
 */
export function table(header, items, cells) {
  if (items.length === 0) return null;
  const body = h("tbody");
  /** @param {Child} content */
  const cell = (content) =>
    h("td", { class: /^[\d.,-]+$/.test(String(content)) && "number" }, content);
  const more = button("", () => {
    const shown = body.rows.length;
    const next = items.slice(shown, shown + ROWS_AT_ONCE);
    body.append(...next.map((item, place) => h("tr", {}, ...cells(item, shown + place).map(cell))));
    more.hidden = body.rows.length === items.length;
    show(more, `Show more (${(items.length - body.rows.length).toLocaleString()} left)`);
  });
  more.click();
  const head = h(
    "thead",
    {},
    h("tr", {}, ...header.map((name) => h("th", { scope: "col" }, name))),
  );
  return h("div", { class: "scroll" }, h("table", {}, head, body), more);
}
