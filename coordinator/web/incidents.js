import {post} from "./api.js";
import {byId, counted, element, fill, MOST_URGENT_FIRST, plainState, spanText, timeText} from "./page.js";

const SHOWN_AT_FIRST = 6;
let shown = SHOWN_AT_FIRST;

/** @type {Record<string, string>} */
const STANDINGS = {
  ongoing: "ongoing",
  unconfirmed: "unconfirmed: the latest readings cannot show whether it goes on",
  recovering: "recovering",
};

/**
 * The sentence's first part says who and what; the rest is the evidence.
 * @param {string} text
 */
function sentence(text) {
  const parts = /^(.*) (since [^ ]*(?: [\d:]+)?: .*)$/.exec(text);
  return parts ? [element("strong", {}, parts[1]), ` ${parts[2]}`] : [text];
}

/** @param {Incident} incident @param {number} nowMs */
function openItem(incident, nowMs) {
  const muted = incident.muted_until_ms;
  const facts =
    [`#${incident.incident}`, `for ${spanText(nowMs - incident.since_ms)}`, STANDINGS[incident.standing]];
  if (muted) facts.push(`muted until ${timeText(muted, Math.max(muted - nowMs, 3600000))}`);
  const button = {"data-name": incident.sensor || incident.node, "data-for": muted ? "0" : "1h"};
  return element("li", {"data-state": incident.kind, class: muted ? "muted" : ""},
                 element("div", {}, element("p", {}, ...sentence(incident.text)),
                         element("p", {class: "note"}, facts.join(" · "))),
                 element("button", button, muted ? "Unmute" : "Mute 1 h"));
}

/** @param {Incident} incident */
function rank(incident) {
  return (incident.muted_until_ms ? 100 : 0) +
    Math.max(0, MOST_URGENT_FIRST.indexOf(plainState(incident.kind)));
}

/** @param {Status} status */
export function showOpenIncidents(status) {
  const open = [...status.incidents].sort((a, b) => rank(a) - rank(b));
  const doubtful = status.sensors.filter((sensor) => sensor.state !== "agrees").length;
  const calm = doubtful ? `No open incidents, but ${counted(doubtful, "sensor")} not shown to agree` :
                          "No open incidents";
  byId("incidents-title").textContent = open.length ? counted(open.length, "open incident") : calm;
  document.title = open.length ? `(${open.length}) oddout` : "oddout";
  fill("incidents", open.slice(0, shown).map((incident) => openItem(incident, status.time_ms)));
  byId("more-incidents").hidden = open.length <= SHOWN_AT_FIRST;
  byId("more-incidents").textContent = open.length > shown ? `${open.length - shown} more` : "Fewer";
}

/** @param {Incident} incident */
function closedItem({kind, standing, text, since_ms, until_ms}) {
  const ending = standing === "cleared" ? `cleared after ${spanText(Number(until_ms) - since_ms)}` : standing;
  return element("li", {class: "dot", "data-state": kind}, ...sentence(text),
                 element("span", {class: "note"}, ending));
}

/** @param {Incident[]} incidents */
export function showClosedIncidents(incidents) {
  fill("closed", incidents.length ? incidents.map(closedItem) : [element("li", {class: "note"}, "None")]);
}

/** @param {() => void} refresh */
export function wireIncidents(refresh) {
  byId("more-incidents").onclick = () => {
    shown = byId("more-incidents").textContent === "Fewer" ? SHOWN_AT_FIRST : shown + 50;
    refresh();
  };
  byId("incidents").onclick = (event) => {
    const {
      name, for: duration
    }
    = /** @type {HTMLElement} */ (event.target).dataset;
    if (name && duration)
      post("mute", {
        name, for: duration
      }).then(refresh, (error) => alert(error.message));
  };
}
