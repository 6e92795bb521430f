import { make, one, released } from "./dom.js";

// Unlike a cookie, local storage belongs to this port alone.
const PASS = "alala-pass";

export function isUnlocked() {
  return localStorage.getItem(PASS) !== null;
}

export function lock() {
  localStorage.removeItem(PASS);
  one("#app").hidden = true;
  one("#unlock").hidden = false;
}

/**
 * Trades the token for a pass, so that the token itself is never stored.
 * @param {string} token
 */
export async function unlock(token) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await fetch("/ui/pass", { method: "POST", headers });
  if (!response.ok) throw new Error("That is not this server's token.");
  localStorage.setItem(PASS, await response.text());
}

/**
 * @param {string} path
 * @param {RequestInit} options
 */
export async function request(path, options = {}) {
  const pass = localStorage.getItem(PASS);
  const headers = { ...options.headers, authorization: `Bearer ${pass}` };
  const response = await fetch(`/ui${path}`, { ...options, headers }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server does not answer. Is `alala serve` running?");
  });
  if (response.ok) return response;
  if (response.status === 401 && pass === localStorage.getItem(PASS)) lock();
  const message = await response.text();
  throw Object.assign(new Error(message), response.status === 401 && { name: "AbortError" });
}

/** @type {Map<string, AbortController>} */
const fetching = new Map();

/**
 * Fetches HTML. A later call for the same place on the page aborts this one.
 * @param {string} path
 * @param {string} place
 */
export async function fragment(path, place) {
  fetching.get(place)?.abort();
  const controller = new AbortController();
  fetching.set(place, controller);
  const html = await (await request(path, { signal: controller.signal })).text();
  await released();
  controller.signal.throwIfAborted();
  return html;
}

/**
 * @param {string} path
 * @param {object} body
 * @returns {Promise<{go?: string}>}
 */
export async function post(path, body) {
  const headers = { "content-type": "application/json" };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
export async function upload(file) {
  const options = { method: "POST", headers: { "content-type": "application/octet-stream" }, body: file };
  return (await request(`/uploads?name=${encodeURIComponent(file.name)}`, options)).json();
}

/** @param {string} path */
export async function download(path) {
  const response = await request(path);
  const href = URL.createObjectURL(await response.blob());
  make("a", { href, download: response.headers.get("content-disposition")?.split('"')[1] }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
