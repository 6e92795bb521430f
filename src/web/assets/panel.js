// A source beside the conversation, and its tables.

import { decorateCharts } from "./charts.js";
import { all, fill, make, on, one, pause } from "./dom.js";
import { fragment } from "./server.js";

/** @type {HTMLElement | undefined} */
let opener;

export function closePanel() {
  if (one("#panel").hidden) return;
  one("#panel").hidden = true;
  opener?.classList.remove("chosen");
  opener?.focus({ preventScroll: true });
}

/**
 * @param {HTMLElement} from
 * @param {DOMStringMap} cell Its `source` and, for one cell of it, `table`, `row` and `column`.
 */
async function openPanel(from, { source, table = "", row = "0", column = "" }) {
  const [panel, query] = [one("#panel"), new URLSearchParams({ table, row, column })];
  fill(panel, await fragment(`/c/${one("#thread").dataset.conversation}/sources/${source}?${query}`, "panel"));
  if (!panel.contains(from) && from.isConnected) {
    opener?.classList.remove("chosen");
    opener = from;
  }
  from.classList.add("chosen");
  panel.hidden = false;
  panel.focus();
  decorateCharts(panel);
  const cited = all("td[id]", panel)[0];
  if (from.matches(".figure")) {
    const written = from.textContent ?? "";
    const claim = Object.assign(one("#claim"), { hidden: false, className: from.classList[1] });
    claim.append(make("b", { textContent: `${written} · ${from.classList[1]}` }), from.title);
    if (cited && !cited.matches(".number")) mark(cited, written);
  }
  if (cited) reveal(cited.querySelector("mark") ?? cited);
}

/**
 * Marks a figure's digits where they stand as a whole number in a passage.
 * @param {HTMLElement} cell
 * @param {string} figure
 */
function mark(cell, figure) {
  const digits = figure.match(/\d(?:[\d.,]*\d)?/)?.[0].replaceAll(".", "\\.");
  const pieces = digits && cell.textContent?.split(new RegExp(`(?<!\\d[.,]?)(${digits})(?![.,]?\\d)`));
  if (pieces) cell.replaceChildren(...pieces.map((it, place) => (place % 2 ? make("mark", { textContent: it }) : it)));
}

/**
 * Centres an element in its table, and moves the panel no more than it must.
 * @param {HTMLElement} element
 */
function reveal(element) {
  const box = /** @type {HTMLElement} */ (element.closest(".scroll"));
  const [inner, outer] = [element.getBoundingClientRect(), box.getBoundingClientRect()];
  box.scrollTop += inner.top - outer.top - (outer.height - inner.height) / 2;
  element.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** @param {HTMLElement} control */
async function showView(control) {
  const browser = /** @type {HTMLElement} */ (control.closest(".browser"));
  const filter = /** @type {HTMLInputElement} */ (one("input", browser));
  const html = await fragment(`${control.dataset.view}&filter=${encodeURIComponent(filter.value)}`, filter.id);
  const across = one(".scroll", browser).scrollLeft;
  fill(browser, one(".browser", make("template", { innerHTML: html }).content).innerHTML);
  one(".scroll", browser).scrollLeft = across;
}

export function setUpPanel() {
  on("click", "[data-source]", (element, event) => (event.preventDefault(), openPanel(element, element.dataset)));
  on("keydown", ".figure[data-source]", (figure, event) => {
    if (event.key === "Enter" || event.key === " ") return event.preventDefault(), openPanel(figure, figure.dataset);
  });
  on("click", "figure.chart svg.alala-chart", (chart) => {
    const [point, { of, table }] = [all(".hovered", chart)[0], (chart.parentElement ?? chart).dataset];
    const column = point?.closest("[data-column]")?.getAttribute("data-column") ?? "";
    return point && openPanel(chart, { source: of, table, row: point.dataset.row, column });
  });
  on("click", "#close", closePanel);
  on("click", "button[data-view]:not([aria-disabled=true])", showView);
  on("input", "input[data-view]", async (element) => {
    const filter = /** @type {HTMLInputElement} */ (element);
    const typed = filter.value;
    await pause(150);
    if (filter.value === typed) await showView(one(`#${filter.id}`));
  });
}
