// The fleet's picture from gossip: how its readings are spread in one dimension, and which are unusual.
import {byId, color, control, element, fill, offer, spanText, surface} from "./page.js";

const AXIS_HEIGHT = 18;
const MAX_FINDINGS = 5;

/** @typedef {{weight: number, mean: number, deviation: number, outlier: boolean}} Bump */

/** @param {number} number */
function numberText(number) {
  return String(Number(number.toPrecision(4)));
}

/** @param {Bump[]} bumps @param {number[]} marks */
function extent(bumps, marks) {
  const ends =
    [...bumps.flatMap(({mean, deviation}) => [mean - 3 * deviation, mean + 3 * deviation]), ...marks];
  const low = Math.min(...ends), high = Math.max(...ends);
  const margin = (high - low) * 0.1 || Math.abs(low) * 0.05 || 1;
  return {low: low - margin, high: high + margin};
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} low
 * @param {number} high
 * @param {number} width
 * @param {number} base
 */
function drawAxis(pen, low, high, width, base) {
  const decade = 10 ** Math.floor(Math.log10((high - low) / 6));
  const step = decade * ([1, 2, 5].find((factor) => (high - low) / (factor * decade) <= 8) || 10);
  pen.fillStyle = color("line");
  pen.fillRect(0, base, width, 1);
  pen.fillStyle = color("soft");
  for (let tick = 0; tick < 10; tick++) {
    const value = (Math.ceil(low / step) + tick) * step, x = ((value - low) / (high - low)) * width;
    if (x > 14 && x < width - 14) pen.fillText(String(Number(value.toPrecision(10))), x, base + 14);
  }
}

/** @param {Bump[]} bumps @param {number[]} marks */
function draw(bumps, marks) {
  const {pen, width, height} = surface("mixture");
  const {low, high} = extent(bumps, marks), base = height - AXIS_HEIGHT, pixel = (high - low) / width;
  // Identical readings make a cluster without any width, so each is widened by a few pixels.
  const curves = [false, true].map(
    (outlier) => Array.from(
      {length: width + 1},
      (_, x) => bumps.filter((bump) => bump.outlier === outlier).reduce((sum, {weight, mean, deviation}) => {
        const spread = Math.hypot(deviation, 5 * pixel);
        return sum + (weight / spread) * Math.exp(-0.5 * ((low + x * pixel - mean) / spread) ** 2);
      }, 0)));
  const peak = Math.max(...curves.flat());
  curves.forEach((curve, outlier) => {
    pen.beginPath();
    pen.moveTo(0, base);
    curve.forEach((density, x) => pen.lineTo(x, base - (density / peak) * (base - 6)));
    pen.lineTo(width, base);
    pen.fillStyle = color(outlier ? "disagrees" : "agrees");
    pen.globalAlpha = 0.6;
    pen.fill();
    pen.globalAlpha = 1;
  });
  drawAxis(pen, low, high, width, base);
  pen.fillStyle = color("disagrees");
  marks.forEach((mark) => pen.fillRect((mark - low) / pixel - 1, base - 16, 2, 16));
}

/** @param {Status} status @param {Layout} layout */
export function showMixture(status, layout) {
  const picture = status.gossip;
  offer("dimension", picture ? picture.dimensions : []);
  byId("mixture").hidden = !picture || !picture.mean;
  const findings = picture ? picture.findings.map((finding) => finding.text) : [];
  if (findings.length > MAX_FINDINGS)
    findings.splice(MAX_FINDINGS, Infinity, `and ${findings.length - MAX_FINDINGS} more`);
  fill("findings", findings.map((text) => element("li", {}, text)));
  if (!picture || !picture.mean) {
    byId("mixture-caption").textContent =
      layout.gossip ? "The nodes have no picture of the fleet yet." : "Gossip is off.";
    return;
  }
  const axis = Number(control("dimension").value);
  byId("mixture-caption").textContent = `Mean ${numberText(picture.mean[axis])} without outliers; ` +
    `${picture.unusual.length} of ${picture.sensors_judged.toLocaleString()} unusual; ` +
    `${spanText(status.time_ms - picture.sampled_ms)} ago`;
  draw(picture.clusters.map(
         ({weight, mean, covariance, outlier}) =>
           ({weight, outlier, mean: mean[axis], deviation: Math.sqrt(covariance[axis][axis])})),
       picture.unusual.map(({sample}) => sample[axis]));
}
