// The server draws a chart. This adds values under the pointer, and switches for its series.

import { all, make, on, one } from "./dom.js";

/** How near the pointer must be to a mark, in pixels. */
const REACH = 40;

/** @param {HTMLElement} root */
export function decorateCharts(root) {
  for (const chart of all("svg.alala-chart", root)) {
    // The browser would show each title again, a second later.
    for (const title of all("[data-row] > title", chart)) {
      title.parentElement?.setAttribute("data-tip", title.textContent ?? "");
      title.remove();
    }
    const drawn = all(":scope > [data-series]", chart);
    if (drawn.length < 2) continue;
    const switches = make("div", { className: "series", role: "group", ariaLabel: "Series to show" });
    for (const series of drawn) {
      const button = make("button", { className: "chip", textContent: series.dataset.series, ariaPressed: "true" });
      button.style.setProperty("--series", getComputedStyle(series).color);
      button.onclick = () => (button.ariaPressed = String(!series.classList.toggle("off")));
      switches.append(button);
    }
    chart.after(switches);
  }
}

/**
 * @param {HTMLElement} chart
 * @param {PointerEvent} pointer
 */
function nearest(chart, { clientX: x, clientY: y }) {
  let [found, least] = [/** @type {HTMLElement | undefined} */ (undefined), REACH];
  for (const point of all("[data-series]:not(.off) [data-tip]", chart)) {
    const { left, right, top, bottom } = point.getBoundingClientRect();
    const distance = Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
    if (distance < least) [found, least] = [point, distance];
  }
  return found;
}

export function setUpCharts() {
  /** @type {HTMLElement | undefined} */
  let hovered;
  for (const type of /** @type {const} */ (["pointermove", "pointerdown"])) {
    on(type, "svg.alala-chart, body", (under, event) => {
      const point = under === document.body ? undefined : nearest(under, event);
      hovered?.classList.remove("hovered");
      (hovered = point)?.classList.add("hovered");
      const tip = Object.assign(one("#tip"), { hidden: !point, textContent: point?.dataset.tip });
      if (!point) return;
      tip.style.left = `${Math.max(4, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 8))}px`;
      tip.style.top = `${event.clientY - tip.offsetHeight - 10}px`;
    });
  }
}
