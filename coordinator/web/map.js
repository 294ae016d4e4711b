// The map of neighborhoods. Pointing at a sensor shows its neighbors, and a click finds it in the table.
import {byId, color, control, counted, plainState, STATES, surface} from "./page.js";
import {place} from "./placing.js";
import {sensorsOf} from "./sensors.js";

const MAX_LINKS_DRAWN = 20000;
const MAX_LABELS = 8;

const view = {
  members: /** @type {Member[]} */ ([]),
  states: /** @type {string[]} */ ([]),
  dissimilar: /** @type {number[][]} */ ([]),
  points: /** @type {number[][]} */ ([]),
  pointed: -1,
};

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number[][]} links
 * @param {string} name of a color
 * @param {number} alpha
 */
function drawLinks(pen, links, name, alpha) {
  pen.beginPath();
  for (const [a, b] of links) {
    pen.moveTo(view.points[a][0], view.points[a][1]);
    pen.lineTo(view.points[b][0], view.points[b][1]);
  }
  pen.strokeStyle = color(name);
  pen.globalAlpha = alpha;
  pen.stroke();
  pen.globalAlpha = 1;
}

/** @param {CanvasRenderingContext2D} pen @param {number[]} members @param {number} radius */
function drawDots(pen, members, radius) {
  const colors = Object.fromEntries(STATES.map((state) => [state, color(state)]));
  for (const member of members) {
    pen.beginPath();
    pen.arc(view.points[member][0], view.points[member][1], radius, 0, 2 * Math.PI);
    pen.fillStyle = colors[view.states[member]];
    pen.fill();
  }
}

/**
 * Leaves out any that would cover an earlier one.
 * @param {CanvasRenderingContext2D} pen
 * @param {number[]} members
 * @param {number} width
 */
function drawLabels(pen, members, width) {
  const taken = /** @type {{x: number, y: number, half: number}[]} */ ([]);
  Object.assign(pen, {fillStyle: color("text"), strokeStyle: color("card"), lineWidth: 3, lineJoin: "round"});
  for (const member of members) {
    const name = view.members[member].name, half = pen.measureText(name).width / 2;
    const [left, top] = view.points[member];
    const x = Math.max(half, Math.min(width - half, left)), y = top < 22 ? top + 19 : top - 11;
    if (taken.some((label) => Math.abs(label.y - y) < 12 && Math.abs(label.x - x) < label.half + half + 2))
      continue;
    taken.push({x, y, half});
    pen.strokeText(name, x, y);
    pen.fillText(name, x, y);
  }
}

function draw() {
  const {pen, width, height} = surface("map");
  const all = view.members.map((_, member) => member),
        odd = all.filter((member) => view.states[member] !== "agrees");
  const linkCount = view.members.reduce((sum, member) => sum + member.neighbors.length / 2, 0);
  /** @param {number} member */
  const linksOf = (member) => view.members[member].neighbors.map((neighbor) => [member, neighbor]);
  view.points = place(view.members, width, height);
  if (linkCount <= MAX_LINKS_DRAWN)
    drawLinks(pen, all.flatMap(linksOf).filter(([a, b]) => a < b), "soft", 0.22);
  drawLinks(pen, view.dissimilar, "disagrees", 1);
  const pointed = view.pointed in view.members ? [view.pointed] : [];
  drawLinks(pen, pointed.flatMap(linksOf), "accent", 1);

  const radius = Math.max(1.2, Math.min(6, 75 / Math.sqrt(all.length)));
  drawDots(pen, all, radius);
  drawDots(pen, [...odd, ...pointed], odd.length > 100 ? radius : Math.max(4.5, radius + 1));
  drawLabels(pen, [...pointed, ...odd.slice(0, MAX_LABELS), ...(all.length <= 12 ? all : [])], width);
  byId("map-caption").textContent = pointed.length ?
    `${view.members[view.pointed].name}: ${view.states[view.pointed]}, ${
      counted(linksOf(view.pointed).length, "neighbor")}` :
    `${counted(all.length, "sensor")}, ${counted(linkCount, "pair")} of neighbors`;
}

/** @param {Status} status @param {Monitor} monitor */
export function showMap(status, monitor) {
  const states = new Map(sensorsOf(status, monitor).map((sensor) => [sensor.name, sensor.state]));
  const numbers = new Map(monitor.members.map((member, number) => [member.name, number]));
  view.members = monitor.members;
  view.states = monitor.members.map((member) => states.get(member.name) || "unknown");
  view.dissimilar =
    status.pairs.filter((pair) => pair.monitor === monitor.name && plainState(pair.state) === "disagrees")
      .map((pair) => [numbers.get(pair.sensor) || 0, numbers.get(pair.peer) || 0]);
  draw();
}

/** @param {MouseEvent} event */
function point(event) {
  const distances = view.points.map(([x, y]) => Math.hypot(x - event.offsetX, y - event.offsetY));
  const nearest = distances.indexOf(distances.reduce((least, distance) => Math.min(least, distance), 18));
  if (nearest === view.pointed) return;
  view.pointed = nearest;
  draw();
}

/** @param {() => void} redraw */
export function wireMap(redraw) {
  byId("map").onmousemove = byId("map").onmouseleave = point;
  byId("map").onclick = (event) => {
    point(event);
    control("search").value = view.pointed < 0 ? "" : view.members[view.pointed].name;
    redraw();
  };
}
