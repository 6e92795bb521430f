// Moves between pages, and does what the server's `data-` attributes ask for.

import { decorateCharts, setUpCharts } from "./charts.js";
import { setUpComposer, showDraft } from "./composer.js";
import { all, complain, confirmed, fill, make, on, one, toast } from "./dom.js";
import { listChanged, markCurrent, setUpList } from "./list.js";
import { follow, isAtEnd, stopFollowing } from "./live.js";
import { closePanel, setUpPanel } from "./panel.js";
import { download, fragment, isUnlocked, lock, post, unlock } from "./server.js";

const page = { listChanged, turnChanged: show };
let shownPath = "";

/** @param {string} path */
function go(path) {
  if (path !== location.pathname) history.pushState(null, "", path);
  showMenu(false);
  return show();
}

/** Fetches the page that the address names. The same page again keeps its place and its open menu. */
async function show() {
  const [path, view] = [location.pathname, one("#view")];
  stopFollowing();
  let html;
  try {
    html = await fragment(path === "/" ? "/home" : path, "view");
  } catch (error) {
    if (!(error instanceof Error) || error.name === "AbortError") return;
    const heading = make("h1", { textContent: "This page cannot be shown" }).outerHTML;
    html = `<div id="scroller"><div class="welcome">${heading}${make("p", { textContent: error.message }).outerHTML}`;
  }
  const earlier = path === shownPath ? one("#scroller") : undefined;
  const top = earlier && !(isAtEnd(earlier) && all("#thread").length) ? earlier.scrollTop : undefined;
  const model = all("#composer .model")[0]?.innerHTML;
  const [menu, focused] = [earlier && all(".menu[open]")[0], document.activeElement];
  fill(view, html);
  if (menu) document.getElementById(menu.id)?.replaceWith(menu);
  if (focused instanceof HTMLElement && menu?.contains(focused)) focused.focus();
  shownPath = path;
  showDraft();
  if (model) all("#composer .model").forEach((link) => (link.innerHTML = model));
  all(":not(details) > [data-load]", view).forEach((element) => load(element).catch(complain));
  all(".figure[data-source]", view).forEach((figure) => Object.assign(figure, { tabIndex: 0, role: "button" }));
  decorateCharts(view);
  const heading = one("h1", view);
  document.title = [heading.dataset.title ?? heading.textContent, "Alala"].filter(Boolean).join(" · ");
  if (!earlier) {
    closePanel();
    markCurrent();
    const field = matchMedia("(hover: none)").matches ? undefined : all("#message, #note", view)[0];
    (field ?? view).focus();
  }
  if (top === undefined) showLatest();
  else one("#scroller").scrollTop = top;
  follow(page);
}

/** An answer is read from its start. All else that is new is at the end. */
function showLatest() {
  const [scroller, last] = [one("#scroller"), all("#thread > :last-child")[0]];
  if (!last) return;
  scroller.scrollTop = scroller.scrollHeight;
  if (last.matches(".reply")) scroller.scrollTop = Math.min(scroller.scrollTop, last.offsetTop - 240);
}

/** @param {boolean} isOpen */
function showMenu(isOpen) {
  one("#app").classList.toggle("with-menu", isOpen);
  one("#menu").ariaExpanded = String(isOpen);
}

/** @param {HTMLElement} element */
async function load(element) {
  const path = element.dataset.load ?? "";
  element.innerHTML = await fragment(path, path);
}

/**
 * Posts, and shows what came of it, unless the user has gone to another page meanwhile.
 * @param {string} path
 * @param {object} fields
 */
async function submit(path, fields) {
  const from = location.pathname;
  const reply = await post(path, fields);
  if (location.pathname !== from) return;
  closeMenus();
  await go(reply.go ?? from);
}

function closeMenus() {
  all(".menu[open]").forEach((menu) => menu.removeAttribute("open"));
}

/**
 * @param {HTMLElement} control
 * @param {object} fields
 */
async function act(control, fields) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    await submit(control.dataset.post ?? "", fields);
  } catch (error) {
    // The refusal may be of something out of date. A form keeps what was typed.
    if (!control.matches("form")) await show();
    throw error;
  } finally {
    control.ariaBusy = null;
  }
}

/** @param {string} text The link that the server printed, or its token. */
async function start(text) {
  const linked = text.match(/#token=(.+)/)?.[1];
  history.replaceState(null, "", location.pathname);
  if (text) await unlock(linked ? decodeURIComponent(linked) : text).catch(complain);
  if (!isUnlocked()) return lock();
  [one("#app").hidden, one("#unlock").hidden] = [false, true];
  listChanged();
  await show();
}

on("click", "a[href^='/']", (link, event) => {
  if (event.metaKey || event.ctrlKey || event.shiftKey) return;
  event.preventDefault();
  return go(link.getAttribute("href") ?? "/");
});
on("click", "a[href^='http']", (link) => link.setAttribute("target", "_blank"));
on("click", ".skip", (_, event) => (event.preventDefault(), one("#view").focus()));
on("click", "button[data-post]", async (element) => {
  const { name, value, dataset, textContent } = /** @type {HTMLButtonElement} */ (element);
  if (!dataset.confirm || (await confirmed(dataset.confirm, textContent ?? ""))) await act(element, { [name]: value });
});
on("submit", "form[data-post]", (form, event) => {
  event.preventDefault();
  const data = new FormData(/** @type {HTMLFormElement} */ (form), event.submitter);
  const lists = all("[type=checkbox]", form).map((box) => box.getAttribute("name") ?? "");
  return act(form, Object.fromEntries([...data, ...lists.map((name) => [name, data.getAll(name)])]));
});
on("submit", "#unlock", (form, event) => {
  event.preventDefault();
  const field = /** @type {HTMLInputElement} */ (one("input", form));
  return start(field.value.trim()).finally(() => (field.value = ""));
});
on("click", "[data-download]", (button) => {
  closeMenus();
  return download(button.dataset.download ?? "");
});
on("click", "[data-copy]", async ({ dataset }) => {
  await navigator.clipboard.writeText(dataset.copy ?? "");
  toast("Copied");
});
on("click", "[data-reveal]", (button) => {
  const part = one(`#${button.dataset.reveal}`);
  part.hidden = !part.hidden;
  button.ariaExpanded = String(!part.hidden);
  part.scrollIntoView({ block: "nearest" });
});
on("toggle", "details[open]", (details) => Promise.all(all(":scope > [data-load]:empty", details).map(load)));
on("click", "body", (_, { target }) => {
  const clicked = /** @type {Element} */ (target);
  all(".menu[open]").forEach((menu) => menu.contains(clicked) || menu.removeAttribute("open"));
  if (!clicked.closest("#sidebar")) showMenu(!!clicked.closest("#menu") && one("#menu").ariaExpanded === "false");
});
on("keydown", "body", (_, event) => {
  if (event.key === "k" && (event.metaKey || event.ctrlKey)) {
    event.preventDefault();
    showMenu(true);
    one("#search").focus();
  } else if (event.key === "Escape") {
    all(".menu[open]").forEach((menu) => (menu.removeAttribute("open"), one("summary", menu).focus()));
    showMenu(false);
    closePanel();
  }
});
addEventListener("popstate", () => (location.hash.startsWith("#token=") ? start(location.hash) : show()));
addEventListener("storage", () => one("#app").hidden && start(""));
document.addEventListener("visibilitychange", () => follow(page));

setUpComposer({ go, submit });
setUpList();
setUpPanel();
setUpCharts();
start(location.hash.startsWith("#token=") ? location.hash : "");
