/**
 * An element that the page always has at this point.
 * @param {string} selector
 * @param {ParentNode} root
 */
export function one(selector, root = document) {
  return /** @type {HTMLElement} */ (root.querySelector(selector));
}

/**
 * @param {string} selector
 * @param {ParentNode} root
 */
export function all(selector, root = document) {
  return /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
}

/**
 * Handles an event for every element that matches, now or later, and shows any error.
 * @template {keyof DocumentEventMap} K
 * @param {K} type
 * @param {string} selector
 * @param {(element: HTMLElement, event: DocumentEventMap[K]) => unknown} handle
 */
export function on(type, selector, handle) {
  /** @param {DocumentEventMap[K]} event */
  const listener = async (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    try {
      if (element) await handle(/** @type {HTMLElement} */ (element), event);
    } catch (error) {
      complain(error);
    }
  };
  document.addEventListener(type, listener, true);
}

/**
 * Puts the server's HTML in an element. The focus and the caret stay with the element of the same id.
 * @param {HTMLElement} element
 * @param {string} html
 */
export function fill(element, html) {
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  element.innerHTML = html;
  const twin = focused?.id ? document.getElementById(focused.id) : null;
  twin?.focus({ preventScroll: true });
  if (twin?.matches("textarea, [type=search]")) {
    const [field, earlier] = /** @type {HTMLInputElement[]} */ ([twin, focused]);
    field.value = earlier.value;
    field.setSelectionRange(earlier.selectionStart, earlier.selectionEnd);
  }
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 */
export function make(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

let [press, endPress] = [Promise.resolve(), () => {}];

for (const type of /** @type {const} */ (["pointerdown", "pointerup", "pointercancel", "pointermove", "contextmenu"])) {
  on(type, "html", (_, { buttons }) => {
    // The timer lets the click go first. Any of these ends a press whose release the page never saw.
    if (type !== "pointermove" || buttons === 0) setTimeout(endPress);
    if (type === "pointerdown") press = new Promise((resolve) => (endPress = resolve));
  });
}

/** A browser drops a click whose element is replaced between the press and the release. So changes wait for this. */
export function released() {
  return press;
}

let toastTimer = 0;

/** @param {string} message */
export function toast(message, isError = false) {
  const element = Object.assign(one("#toast"), { textContent: message, hidden: false });
  element.classList.toggle("error", isError);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.hidden = true), isError ? 10_000 : 2000);
}

/** @param {unknown} error */
export function complain(error) {
  if (error instanceof Error && error.name !== "AbortError") toast(error.message, true);
}

/**
 * @param {string} question
 * @param {string} verb
 * @returns {Promise<boolean>}
 */
export function confirmed(question, verb) {
  const dialog = /** @type {HTMLDialogElement} */ (one("#confirm"));
  one("p", dialog).textContent = question;
  one(".danger", dialog).textContent = verb;
  for (const button of dialog.querySelectorAll("button")) button.onclick = () => dialog.close(button.value);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
