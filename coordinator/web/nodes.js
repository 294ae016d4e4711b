import {byId, counted, element, fill, spanText} from "./page.js";

const MAX_LISTED = 12;

/** @param {FleetNode} node @param {number} nowMs */
function item(node, nowMs) {
  const state = node.reach === "reachable" ? "stale" : node.reach === "awaited" ? "unknown" : "unreachable";
  return element("li", {class: "dot", "data-state": state}, element("strong", {}, node.name),
                 ` ${[node.reach, ...node.problems].join("; ")}`,
                 element("span", {class: "note"},
                         node.heard_ms ? `heard ${spanText(nowMs - node.heard_ms)} ago` : "not heard yet"));
}

/**
 * Lists only those that need attention.
 * @param {Status} status
 */
export function showNodes(status) {
  const reachable = status.nodes.filter((node) => node.reach === "reachable").length;
  byId("nodes-summary").textContent =
    `${reachable.toLocaleString()} of ${counted(status.nodes.length, "node")} reachable. ` +
    `A dead node goes unnoticed for at most ${spanText(status.longest_unnoticed_ms)}.`;
  const troubled = status.nodes.filter((node) => node.reach !== "reachable" || node.problems.length);
  const items = troubled.slice(0, MAX_LISTED).map((node) => item(node, status.time_ms));
  if (troubled.length > MAX_LISTED) items.push(element("li", {}, `and ${troubled.length - MAX_LISTED} more`));
  fill("nodes", items);
}
