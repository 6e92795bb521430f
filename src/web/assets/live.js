// Keeps the page in step with the server.

import { all, make, one, pause, released } from "./dom.js";
import { isUnlocked, lock, request } from "./server.js";

/**
 * @typedef {{list: number, stamp: string, version: number, blocks: string, foot: string}} Update
 * @typedef {{listChanged: () => void, turnChanged: () => Promise<void>}} Page
 */

let following = new AbortController();
let list = -1;

export function stopFollowing() {
  following.abort();
}

/**
 * A browser allows a host six connections among all its tabs. So only the tab with the lock holds a
 * stream open, other visible ones ask at intervals, and hidden ones wait until they are seen.
 * @param {Page} page
 */
export async function follow(page) {
  stopFollowing();
  const { signal } = (following = new AbortController());
  while (!signal.aborted && !document.hidden) {
    if (!isUnlocked()) return lock();
    try {
      await navigator.locks.request("stream", { ifAvailable: true }, (held) => read(page, held !== null, signal));
    } catch {
      if (!signal.aborted) one("#offline").hidden = !isUnlocked();
    }
    await pause(document.querySelector("#foot") && one("#offline").hidden ? 200 : 1000);
  }
}

/**
 * @param {Page} page
 * @param {boolean} stay
 * @param {AbortSignal} signal
 */
async function read(page, stay, signal) {
  const seen = all("#thread")[0]?.dataset ?? {};
  const { conversation = "", stamp = "", version = "0" } = seen;
  const query = new URLSearchParams({ conversation, stamp, version, stay: String(stay) });
  const { body } = await request(`/events?${query}`, { signal });
  const reader = /** @type {NonNullable<typeof body>} */ (body).pipeThrough(new TextDecoderStream()).getReader();
  one("#offline").hidden = true;
  let unfinished = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines.filter((it) => it.startsWith("data:"))) {
      /** @type {Update} */
      const update = JSON.parse(line.slice("data:".length));
      await released();
      if (signal.aborted) return;
      if (list !== update.list) page.listChanged();
      list = update.list;
      if (update.stamp !== stamp) return void page.turnChanged();
      seen.version = String(update.version);
      if (update.foot) apply(update);
    }
  }
}

/** @param {Update} update */
function apply(update) {
  const [scroller, foot] = [one("#scroller"), one("#foot")];
  const wasAtEnd = isAtEnd(scroller);
  for (const block of [...make("template", { innerHTML: update.blocks }).content.children]) {
    const earlier = document.getElementById(block.id);
    if (earlier) earlier.replaceWith(block);
    else one("#blocks").append(block);
  }
  // Part by part, so that a key being typed and the spinner's turn are left alone.
  const parts = [...make("template", { innerHTML: update.foot }).content.children];
  for (const [place, part] of parts.entries()) {
    const earlier = foot.children[place];
    if (!earlier) foot.append(part);
    else if (!earlier.isEqualNode(part)) earlier.replaceWith(part);
  }
  while (foot.children.length > parts.length) foot.lastElementChild?.remove();
  if (wasAtEnd) scroller.scrollTop = scroller.scrollHeight;
}

/** @param {HTMLElement} scroller */
export function isAtEnd(scroller) {
  return scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 80;
}
