// What all parts of the page share. Users' text enters the page only as text nodes.

/** In the order of the strips' letters. */
export const STATES = ["unknown", "agrees", "disagrees", "unjudged", "invalid", "stale", "unreachable"];
export const MOST_URGENT_FIRST =
  ["disagrees", "invalid", "unreachable", "stale", "unknown", "unjudged", "agrees"];

/**
 * A pair's state as a sensor's.
 * @param {string} state
 */
export function plainState(state) {
  return state === "similar" ? "agrees" : state === "dissimilar" ? "disagrees" : state;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function control(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
  made.append(...children);
  return made;
}

/**
 * Keeps the children that have not changed, so that focus, selection and a click under way survive.
 * @param {string} id
 * @param {HTMLElement[]} children
 */
export function fill(id, children) {
  const parent = byId(id);
  children.forEach((child, position) => {
    const old = parent.children[position];
    if (!old) parent.append(child);
    else if (!old.isEqualNode(child)) old.replaceWith(child);
  });
  [...parent.children].slice(children.length).forEach((extra) => extra.remove());
}

/**
 * Offers a choice only if there is one.
 * @param {string} id
 * @param {string[]} names
 */
export function offer(id, names) {
  fill(id, names.map((name, position) => element("option", {value: String(position)}, name)));
  byId(id).hidden = names.length < 2;
}

/** @param {string} name of a state, or another color of the style sheet */
export function color(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * A cleared canvas that is sharp on any screen, and drawn on in CSS pixels.
 * @param {string} id
 */
export function surface(id) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId(id));
  const {clientWidth: width, clientHeight: height} = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.textAlign = "center";
  return {pen, width, height};
}

/** @param {number} ms */
export function spanText(ms) {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 100) return `${seconds} s`;
  if (seconds < 6000) return `${Math.round(seconds / 60)} min`;
  return seconds < 48 * 3600 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86400)} d`;
}

/**
 * As finely as suits a view of that length.
 * @param {number} ms
 * @param {number} viewMs
 */
export function timeText(ms, viewMs) {
  const time = new Date(ms);
  const clock = time.toTimeString().slice(0, viewMs <= 900000 ? 8 : 5);
  return viewMs < 86400000 ? clock :
                             `${time.toLocaleDateString([], {month: "short", day: "numeric"})} ${clock}`;
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}
