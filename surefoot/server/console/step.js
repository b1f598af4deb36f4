// One step of the timeline: a line that opens on everything the journal has of it.

import { html } from "./dom.js";
import { badge, facts, fields, json } from "./values.js";
import { say } from "./words.js";

const DECIDERS = {
  rule: "Rule", local: "Local understanding", custom: "Custom understanding",
  cache: "Plan cache", light_model: "Light model", strong_model: "Strong model",
};

export const latency = (ms) => (ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${ms.toFixed(1)} ms`);
// No currency sign: the host gives its prices in a unit of its own.
export const cost = (amount) => `${Number(amount.toPrecision(3))}`;

/** `extra()` gives the step's actions. The inside is built when it is first opened. */
export function stepView(step, extra = () => null) {
  const { verdict, reason } = step.decision;
  const view = html("details.step", {}, html("summary", {},
    html("span.number", {}, step.number),
    html("span.way", {}, html("strong", {}, step.node), ` → ${verdict}`),
    html("span.reason", {}, html("code", {}, reason), step.evidence.map(({ tool, write }) => badge(tool, write ? "warn" : "plain"))),
    html("span.took", {}, latency(step.ms))));
  view.addEventListener("toggle", () => view.append(html("div.inside", {}, inside(step, extra()))), { once: true });
  return view;
}

function inside(step, extra) {
  const { by, confidence, alternative } = step.decision;
  const part = (title, items) => items.length > 0 && html("section", {}, html("h4", {}, say(title)), items);
  const figures = [
    ["Decided by", say(DECIDERS[by] ?? by)], ["Confidence", confidence.toFixed(2)], ["Alternative", alternative],
    ["Latency", latency(step.ms)], ["Tokens", `${step.tokens}`], ["Cost", cost(step.cost)],
  ];
  return [
    strip(figures),
    extra,
    part("Input and output", step.exchanges.map(exchange)),
    part("Evidence", step.evidence.map(evidence)),
    part("Claims", step.claims.map(claim)),
    part("State changes", Object.keys(step.changes).length ? [fields(step.changes)] : []),
  ];
}

export function strip(figures) {
  return html("dl.strip", {}, figures.map(([name, value]) => value && html("div", {}, html("dt", {}, say(name)), html("dd", {}, value))));
}

const record = (heading, rows) => html("div.record", {}, html("p", {}, heading), facts(rows.map(([name, value]) => [say(name), value])));

function exchange({ kind, name, input, output }) {
  return record([badge(kind), html("code", {}, name)], [["Input", input !== null && json(input)], ["Output", json(output)]]);
}

function evidence({ number, tool, args, write, status, result, sha256 }) {
  return record([badge(status, status === "ok" ? "good" : "bad"), html("code", {}, tool), `#${number} · ${say(write ? "write" : "read")}`],
    [["Arguments", json(args)], ["Result", json(result)], ["SHA-256", html("code", {}, sha256)]]);
}

function claim({ kind, text, verdict, evidence, why }) {
  return record([badge(verdict, verdict === "supported" ? "good" : "bad"), html("q", {}, text)],
    [["Kind", kind], ["Evidence", evidence], ["Reason", why]]);
}
