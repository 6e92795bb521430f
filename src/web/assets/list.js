// The list of conversations.

import { all, complain, fill, make, on, one } from "./dom.js";
import { fragment } from "./server.js";

let [limit, isAimedAt, isOutOfOrder] = ["0", false, false];

/** Rows that only changed places wait for the pointer to leave, or a click would land on another one. */
export function listChanged() {
  show(true).catch(complain);
}

/** @param {boolean} mayKeepOrder */
async function show(mayKeepOrder) {
  const search = /** @type {HTMLInputElement} */ (one("#search")).value;
  const html = await fragment(`/conversations?${new URLSearchParams({ search, limit })}`, "list");
  const [list, rows] = [one("#conversations"), all("a", make("template", { innerHTML: html }).content)];
  const twins = rows.flatMap((row) => document.getElementById(row.id) ?? []);
  const hasSameRows = rows.length > 0 && twins.length === rows.length && all("a", list).length === rows.length;
  isOutOfOrder = mayKeepOrder && isAimedAt && hasSameRows;
  if (isOutOfOrder) rows.forEach((row, place) => twins[place].replaceChildren(...row.childNodes));
  else fill(list, html);
  markCurrent();
}

export function markCurrent() {
  for (const link of all("#conversations a, .places a")) {
    link.ariaCurrent = location.pathname.startsWith(link.getAttribute("href") ?? "") ? "page" : null;
  }
}

export function setUpList() {
  on("click", "[data-limit]", ({ dataset }) => ((limit = dataset.limit ?? "0"), show(false)));
  on("input", "#search", () => ((limit = "0"), show(false)));
  one("#conversations").onpointerenter = () => (isAimedAt = true);
  one("#conversations").onpointerleave = () => {
    isAimedAt = false;
    if (isOutOfOrder) listChanged();
  };
}
