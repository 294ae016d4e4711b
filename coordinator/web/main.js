import {get} from "./api.js";
import {showClosedIncidents, showOpenIncidents, wireIncidents} from "./incidents.js";
import {showMap, wireMap} from "./map.js";
import {showMixture} from "./mixture.js";
import {showNodes} from "./nodes.js";
import {byId, control, element, fill, offer, timeText} from "./page.js";
import {showSensors, wireSensors} from "./sensors.js";
import {showTraffic} from "./traffic.js";

const PERIOD_MS = 2000;

/** @type {{status: Status, layout: Layout} | undefined} */
let known;
/** Drawings take turns, so that a slow answer cannot overwrite a later one. */
let drawing = Promise.resolve();

/** @param {string[]} warnings @param {string} state @param {string} pulse */
function showHealth(warnings, state, pulse) {
  fill("warnings", warnings.map((text) => element("p", {}, text)));
  byId("pulse").dataset.state = state;
  byId("pulse").textContent = pulse;
  document.body.classList.toggle("lost", state !== "agrees");
}

/** @param {Error} error */
function showFailure(error) {
  const age = known ? ` What is shown is from ${timeText(known.status.time_ms, 0)}.` : "";
  showHealth([`The coordinator does not answer (${error.message}).${age}`], "disagrees", "Not live");
  document.title = "(down) oddout";
}

/** @param {Status} status */
function showWarnings({store_error, alerts, time_ms}) {
  const warnings = [
    store_error ? `The store cannot be written, so what is shown may be out of date: ${store_error}` : "",
    alerts.last_error ? `The alert command fails (${alerts.waiting} waiting): ${alerts.last_error}` : "",
  ];
  showHealth(warnings.filter(Boolean), store_error ? "stale" : "agrees", `Live, ${timeText(time_ms, 0)}`);
}

async function draw() {
  if (!known) return;
  const {status, layout} = known;
  const monitor = layout.monitors[Number(control("monitor").value)];
  showOpenIncidents(status);
  showMap(status, monitor);
  showMixture(status, layout);
  showNodes(status);
  await showSensors(status, monitor);
}

function redraw() {
  drawing = drawing.then(draw).catch(showFailure);
  return drawing;
}

/**
 * The shortest range that holds a few hundred epochs.
 * @param {Status} status
 */
function chooseRange(status) {
  const ranges = [...byId("range").querySelectorAll("option")].map((option) => option.value);
  control("range").value =
    ranges.find((range) => Number(range) >= 200 * status.epoch_ms) || ranges[ranges.length - 1];
}

/**
 * A reload of the fleet file counts as a new start.
 * @param {Status} status
 * @returns {Promise<Layout>}
 */
async function layoutFor(status) {
  return known && known.status.started_ms === status.started_ms ? known.layout : get("layout");
}

async function refresh() {
  /** @type {Status} */
  const status = await get("status");
  const layout = await layoutFor(status);
  if (!known) chooseRange(status);
  known = {status, layout};
  offer("monitor", layout.monitors.map((monitor) => monitor.name));
  byId("version").textContent = `oddout ${status.version}`;
  /** @type {HTMLElement} */ (document.querySelector("main")).hidden = false;
  showWarnings(status);
  const [traffic, closed] =
    await Promise.all([get("traffic"), get("incidents", {closed: "1", limit: "5"}), redraw()]);
  showTraffic(status, traffic.series);
  showClosedIncidents(closed.incidents);
}

/** A large fleet is asked less often, so that the page takes little of the coordinator's time. */
async function poll() {
  const began = performance.now();
  await refresh().catch(showFailure);
  setTimeout(poll, Math.max(PERIOD_MS, Math.min(10 * (performance.now() - began), 5 * PERIOD_MS)));
}

const refreshNow = () => refresh().catch(showFailure);
wireIncidents(refreshNow);
wireSensors(redraw);
wireMap(redraw);
byId("dimension").onchange = window.onresize = redraw;
document.addEventListener("visibilitychange", refreshNow);
poll();
