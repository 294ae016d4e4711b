import {byId, color, element, fill} from "./page.js";

/** In the order of the series' columns. */
const WAYS = [
  {key: "sent", label: "This fleet", state: "agrees"},
  {key: "everything", label: "All readings to all neighbors", state: "unknown"},
  {key: "central", label: "All readings to one server", state: "unjudged"},
];

/** @type {Dygraph | undefined} */
let chart;

/** @param {number} bytes */
function bytesText(bytes) {
  const unit = Math.max(0, Math.min(4, Math.floor(Math.log10(bytes) / 3)));
  return `${Number((bytes / 1000 ** unit).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB"][unit]}`;
}

/** @param {number} sent @param {number} central */
function savingText(sent, central) {
  if (!central) return "No node has reported yet.";
  if (sent < central)
    return `${Math.floor(100 * (1 - sent / central))}% saved, against all readings to one server.`;
  return "Nothing is saved so far.";
}

/** @param {Status} status @param {number[][]} series */
export function showTraffic(status, series) {
  byId("saved").textContent = savingText(status.traffic.sent.bytes, status.traffic.central.bytes) +
    (status.traffic.sent.starting ? " A start costs extra, so the month is overstated for now." : "");
  fill("traffic", [
    element("tr", {}, ...["", "So far", "A month"].map((text) => element("th", {}, text))),
    ...WAYS.map(({key, label, state}) =>
                  element("tr", {}, element("td", {class: "dot", "data-state": state}, label),
                          element("td", {}, bytesText(status.traffic[key].bytes)),
                          element("td", {}, bytesText(status.traffic[key].bytes_a_month)))),
  ]);
  byId("traffic-chart").hidden = series.length < 2;
  if (series.length < 2) return;
  const file = series.map(([time, ...bytes]) => [new Date(time), ...bytes]);
  const colors = {
    colors: WAYS.map(({state}) => color(state)),
    gridLineColor: color("line"),
    axisLineColor: color("line")
  };
  chart =
    chart || new Dygraph(byId("traffic-chart"), file, {
      labels: ["time", ...WAYS.map(({key}) => key)],
      showLabelsOnHighlight: false,
      interactionModel: {},
      strokeWidth: 2,
      includeZero: true,
      axes:
        {x: {drawGrid: false, pixelsPerLabel: 80}, y: {axisLabelFormatter: bytesText, axisLabelWidth: 48}},
    });
  chart.updateOptions({file, ...colors});
}
