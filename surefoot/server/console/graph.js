// The state machine as a picture. The edges come from the server; only the places are set here.

import { svg } from "./dom.js";
import { say } from "./words.js";

const START = "__start__";
const END = "__end__";
// Placed so that no two edges cross.
const PLACES = {
  [START]: [220, 10], perceive: [220, 60], answer: [290, 125], [END]: [364, 125],
  ask_user: [48, 190], route: [220, 190], escalate: [392, 190],
  plan: [135, 290], validate: [312, 258], execute: [312, 322], safety_check: [220, 390],
};
const SIDES = ["ask_user", "escalate"];
const BEND = 16;

const isDot = (node) => node === START || node === END;
const halfSize = (node) => (isDot(node) ? [6, 6] : [node.length > 8 ? 54 : 42, 15]);

/** Where a line from the middle of a node towards `[x, y]` leaves it. */
function rim(node, [x, y], gap) {
  const [[cx, cy], [width, height]] = [PLACES[node], halfSize(node)];
  const part = Math.min((width + gap) / Math.abs(x - cx), (height + gap) / Math.abs(y - cy));
  return [cx + (x - cx) * part, cy + (y - cy) * part];
}

function line(from, to, isTwoWay) {
  const [a, b] = [PLACES[from], PLACES[to]];
  if (a[1] !== b[1] && (SIDES.includes(from) || SIDES.includes(to))) {
    const corner = SIDES.includes(from) ? [a[0], b[1]] : [b[0], a[1]];
    const near = (end) => corner.map((value, axis) => value + BEND * Math.sign(end[axis] - value));
    return `M${rim(from, corner, 0)} L${near(a)} Q${corner} ${near(b)} L${rim(to, corner, 3)}`;
  }
  const shift = isTwoWay ? 6 * Math.sign(a[1] - b[1]) : 0;
  const shifted = ([x, y]) => [x + shift, y];
  return `M${shifted(rim(from, b, 0))} L${shifted(rim(to, a, 3))}`;
}

function arrowhead(state) {
  const marker = { id: `arrow-${state}`, class: state, viewBox: "0 0 8 8", refX: 6, refY: 4, orient: "auto" };
  return svg("marker", { ...marker, markerWidth: 9, markerHeight: 9, markerUnits: "userSpaceOnUse" }, svg("path", { d: "M0 0L8 4L0 8z" }));
}

/** The graph with one turn's `steps` marked, and among them the `selected` step. */
export function graph(edges, steps, selected) {
  const way = ({ node, decision }) => `${node} ${decision.verdict === "end" ? END : decision.verdict}`;
  const ways = [`${START} perceive`, ...steps.map(way)];
  const visited = ways.flatMap((pair) => pair.split(" "));
  const stateOf = (isSelected, isTaken) => (isSelected ? "selected" : isTaken ? "taken" : "idle");

  const arrows = edges.map(([from, to]) => {
    const state = stateOf(selected && way(selected) === `${from} ${to}`, ways.includes(`${from} ${to}`));
    const d = line(from, to, edges.some(([a, b]) => a === to && b === from));
    return svg("path", { d, class: `edge ${state}`, "marker-end": `url(#arrow-${state})` });
  });
  const nodes = Object.entries(PLACES).map(([node, [x, y]]) => {
    const [width, height] = halfSize(node);
    return svg("g", { class: `node ${stateOf(node === selected?.node, visited.includes(node))}` },
      svg("rect", { x: x - width, y: y - height, width: 2 * width, height: 2 * height, rx: 7 }),
      !isDot(node) && svg("text", { x, y }, node));
  });
  const label = say("Path taken: {}", steps.map((step) => step.node).join(", "));
  return svg("svg", { class: "graph", viewBox: "0 0 440 410", role: "img", "aria-label": label },
    svg("defs", {}, ["idle", "taken", "selected"].map(arrowhead)), arrows, nodes);
}
