// The table of sensors, or of pairs, with a strip of states over time. Only one page of it is ever built.
import {get} from "./api.js";
import {byId, color, control, element, fill, MOST_URGENT_FIRST, plainState, spanText, STATES, timeText} from "./page.js";

const CELLS = 360;
const view = {
  page: 0,
  state: "",
  firstMs: 0,
  lastMs: 0,
  strips: /** @type {Record<string, string>} */ ({})
};

/**
 * Each sensor of the monitor, with its verdict in that one.
 * @param {Status} status
 * @param {Monitor} monitor
 */
export function sensorsOf(status, monitor) {
  return status.sensors.flatMap((sensor) =>
                                  (sensor.monitors || [sensor])
                                    .filter((verdict) => verdict.monitor === monitor.name)
                                    .map((verdict) => /** @type {Sensor} */ ({...sensor, ...verdict})));
}

/** @param {Status} status @param {Monitor} monitor @returns {Sensor[]} */
function entriesOf(status, monitor) {
  if (!monitor.pairs) return sensorsOf(status, monitor);
  return status.pairs.filter((pair) => pair.monitor === monitor.name)
    .map((pair) => ({...pair, name: `${pair.sensor} and ${pair.peer}`}));
}

/** @param {Sensor[]} entries */
function showCounts(entries) {
  fill("counts", ["agrees", ...MOST_URGENT_FIRST.slice(0, -1)].map((state) => {
    const found = entries.filter((entry) => plainState(entry.state) === state);
    const attributes = {
      class: found.length ? "dot" : "dot none",
      "data-state": state,
      "aria-pressed": String(view.state === state)
    };
    return element("button", attributes, `${found.length ? found[0].state : state} `,
                   element("strong", {}, found.length.toLocaleString()));
  }));
}

/** @param {Sensor} entry @param {number} nowMs */
function row(entry, nowMs) {
  const atLeast = entry.state === "agrees" ? "at least " : "";
  const support =
    typeof entry.support === "number" ? `${atLeast}${entry.support} similar, ${entry.needed} needed` : "";
  const confirmed =
    entry.confirmed_ms ? `confirmed up to ${timeText(entry.confirmed_ms, nowMs - entry.confirmed_ms)}` : "";
  return element(
    "div", {class: "row", "data-state": entry.state},
    element("span", {class: "name", title: `${entry.name}, on ${entry.node}`}, entry.name),
    element("span", {class: "dot", title: [entry.reason, support, confirmed].filter(Boolean).join("; ")},
            entry.state),
    element("span", {class: "value", title: entry.value_text || ""}, entry.value_text || "",
            element("span", {class: "note"}, entry.value_ms ? spanText(nowMs - entry.value_ms) : "")),
    element("canvas", {width: String(CELLS), height: "1", "data-subject": String(entry.subject)}));
}

/** @param {string} letter */
function stateOfLetter(letter) {
  return STATES[letter.toLowerCase().charCodeAt(0) - "a".charCodeAt(0)];
}

function paintStrips() {
  const colors = Object.fromEntries(STATES.map((state) => [state, color(state)]));
  for (const canvas of byId("sensors").querySelectorAll("canvas")) {
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.clearRect(0, 0, CELLS, 1);
    for (const run of (view.strips[String(canvas.dataset.subject)] || "")
           .matchAll(/([a-z])\1*|([A-Z])\2*/g)) {
      pen.fillStyle = colors[stateOfLetter(run[0])];
      // Agreement is the background against which the rest must stand out.
      pen.globalAlpha = (run[1] ? 0.55 : 1) * (stateOfLetter(run[0]) === "agrees" ? 0.6 : 1);
      pen.fillRect(Number(run.index), 0, run[0].length, 1);
    }
  }
  const length = view.lastMs - view.firstMs;
  fill("axis", [
    timeText(view.firstMs, length), timeText(view.firstMs + length / 2, length), "now"
  ].map((text) => element("span", {}, text)));
}

/** @param {Sensor[]} entries */
function choosePage(entries) {
  const sought = control("search").value.trim().toLowerCase();
  const found = entries.filter((entry) => !view.state || plainState(entry.state) === view.state)
                  .filter((entry) => entry.name.toLowerCase().includes(sought) ||
                            entry.node.toLowerCase().includes(sought))
                  .sort((a, b) => MOST_URGENT_FIRST.indexOf(plainState(a.state)) -
                          MOST_URGENT_FIRST.indexOf(plainState(b.state)));
  const size = innerWidth < 680 ? 10 : 20;
  view.page = Math.max(0, Math.min(view.page, Math.ceil(found.length / size) - 1));
  const first = view.page * size, end = Math.min(first + size, found.length);
  byId("pager").hidden = found.length <= size;
  byId("page").textContent = `${first + 1}–${end} of ${found.length.toLocaleString()}`;
  control("previous").disabled = first === 0;
  control("next").disabled = end === found.length;
  return found.slice(first, end);
}

/** @param {Status} status @param {Monitor} monitor */
export async function showSensors(status, monitor) {
  const entries = entriesOf(status, monitor);
  const page = choosePage(entries);
  const answer = await get("strips", {
    subjects: page.map((entry) => entry.subject).join(","),
    from: new Date(Math.max(0, status.time_ms - Number(control("range").value))).toISOString(),
    cells: String(CELLS),
  });
  Object.assign(view, {firstMs: answer.first_ms, lastMs: answer.last_ms, strips: answer.strips});
  showCounts(entries);
  fill("sensors",
       page.length ? page.map((entry) => row(entry, status.time_ms)) :
                     [element("p", {class: "note"}, "None match")]);
  paintStrips();
}

/** @param {MouseEvent} event */
function describeCell(event) {
  const canvas = event.target;
  if (!(canvas instanceof HTMLCanvasElement)) return;
  const share = event.offsetX / canvas.clientWidth, length = view.lastMs - view.firstMs;
  const letter = (view.strips[String(canvas.dataset.subject)] || "")[Math.floor(share * CELLS)] || "-";
  byId("sensors").title =
    `${timeText(view.firstMs + share * length, length)}: ${stateOfLetter(letter) || "no record"}`;
}

/** @param {() => void} redraw */
export function wireSensors(redraw) {
  /** @param {number} page */
  const turnTo = (page) => {
    view.page = page;
    redraw();
  };
  byId("search").oninput = byId("monitor").onchange = () => turnTo(0);
  byId("range").onchange = redraw;
  byId("previous").onclick = () => turnTo(view.page - 1);
  byId("next").onclick = () => turnTo(view.page + 1);
  byId("sensors").onmousemove = describeCell;
  byId("counts").onclick = (event) => {
    const state = /** @type {HTMLElement} */ (event.target).dataset.state || "";
    view.state = state === view.state ? "" : state;
    turnTo(0);
  };
}
