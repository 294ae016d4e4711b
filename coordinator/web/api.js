import {byId, control} from "./page.js";

const PATIENCE_MS = 10000;

/** @param {string} path @param {Record<string, string>} query @param {RequestInit} options */
async function request(path, query, options) {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), PATIENCE_MS);
  try {
    // Without any name and password that the page's own address holds: fetch refuses those.
    const url = new URL(`api/${path}?${new URLSearchParams(query)}`, location.origin + location.pathname);
    const response = await fetch(url.href, {...options, signal: abort.signal});
    return {status: response.status, body: await response.json()};
  } finally {
    clearTimeout(timer);
  }
}

/** @param {string} path @param {Record<string, string>} query */
export async function get(path, query = {}) {
  const {status, body} = await request(path, query, {});
  if (status !== 200) throw new Error(body.error);
  return body;
}

/** @returns {Promise<string>} empty if the user declines */
function askForToken() {
  const dialog = /** @type {HTMLDialogElement} */ (byId("token-dialog"));
  control("token").value = dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue && control("token").value.trim());
  });
}

/**
 * Asks for the token until one works.
 * @param {string} path
 * @param {Record<string, string>} query
 */
export async function post(path, query) {
  for (let token = sessionStorage.getItem("token") || (await askForToken()); token;
       token = await askForToken()) {
    const {status, body} =
      await request(path, query, {method: "POST", headers: {Authorization: `Bearer ${token}`}});
    if (status === 401) continue;
    sessionStorage.setItem("token", token);
    if (status !== 200) throw new Error(body.error);
    return;
  }
}
