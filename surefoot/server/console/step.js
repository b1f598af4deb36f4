// One step of the timeline: a line that opens on everything the journal has of it.

import { html } from "./dom.js";
import { prompt } from "./prompt.js";
import { badge, facts, fields, json } from "./values.js";
import { locale, say } from "./words.js";

const DECIDERS = {
  rule: "Rule", local: "Local understanding", custom: "Custom understanding",
  cache: "Plan cache", light_model: "Light model", strong_model: "Strong model", reviewer: "Reviewer",
};
const OBJECTIONS = { refusal: "Refused", review: "Held for review", blocked_reply: "Reply blocked", reviewer: "The reviewer objects" };

export const FAILURES = { exception: "Exception", timeout: "Timeout", model_outage: "Model outage" };
const TRIES = { 2: "{}, second try", 3: "{}, third try" };
const CLOCK = { hour: "2-digit", minute: "2-digit", second: "2-digit", fractionalSecondDigits: 3, hourCycle: "h23" };

export const failureBadge = ({ kind, name }) => badge(`${say(FAILURES[kind])} · ${name}`, "bad");

/** Where a procedure stands, such as "change_address › verified › code, second try". */
export function place({ path, attempt }) {
  const names = path.join(" › ");
  return html("span.place", {}, attempt > 1 ? say(TRIES[attempt] ?? "{}, try {}", names, attempt) : names);
}

export const latency = (ms) => (ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${ms.toFixed(1)} ms`);
// No currency sign: the host gives its prices in a unit of its own.
export const cost = (amount) => `${Number(amount.toPrecision(3))}`;

export function objectionBadge({ kind, code, rule }) {
  return badge([say(OBJECTIONS[kind]), rule || code].join(" · "), kind === "review" ? "warn" : "bad");
}

/** `actions()` gives the step's buttons. The inside is built when it is first opened. */
export function stepView(step, { objections = [], doubts = [], before, href, actions } = {}) {
  const { verdict, reason, person } = step.decision;
  const tone = step.failures.length || objections.some(({ kind }) => kind !== "review") ? "bad" : objections.length + doubts.length ? "warn" : "plain";
  const view = html(`details.step.${tone}`, { "data-step": step.number }, html("summary", {},
    html("span.number", {}, step.number),
    html("span.way", {}, html("strong", {}, step.node), ` → ${verdict}`),
    html("span.reason", {}, html("code", {}, reason), person && badge(person, "good"), objections.map(objectionBadge),
      step.failures.map(failureBadge), step.models.map((name) => badge(name)), step.procedure && place(step.procedure),
      doubts.length > 0 && badge(say("Uncertain"), "warn"), step.evidence.map(({ tool, write }) => badge(tool, write ? "warn" : "plain"))),
    html("span.took", {}, latency(step.ms))));
  view.draw = () => view.children.length > 1 || view.append(html("div.inside", {}, step.failures.map(failure), objections.map(objection), inside(step, before, href, actions?.())));
  view.addEventListener("toggle", view.draw);
  return view;
}

function failure({ kind, name, traceback }) {
  return html("div.failure", {}, html("p", {}, html("strong", {}, say(FAILURES[kind])), " ", html("code", {}, name)), html("pre", { tabindex: 0 }, traceback));
}

function objection({ kind, code, rule, message }) {
  return html(`div.objection.${kind}`, {}, html("p", {}, html("strong", {}, say(OBJECTIONS[kind])), " ", html("code", {}, [rule, code].filter(Boolean).join(" → "))),
    message && html("p.text", {}, message));
}

function inside(step, before, href, actions) {
  const { by, person, confidence, alternative } = step.decision;
  const part = (title, items) => items.length > 0 && html("section", {}, html("h4", {}, say(title)), items);
  const figures = [
    ["Decided by", person ?? say(DECIDERS[by] ?? by)], ["Confidence", confidence.toFixed(2)], ["Alternative", alternative],
    ["Time", step.at && html("time", { datetime: step.at }, new Date(step.at).toLocaleString(locale, { month: "short", day: "numeric", ...CLOCK }))],
    ["Latency", latency(step.ms)], ["Model", step.models.join(", ")],
    ["Tokens", step.tokens > 0 && `${step.tokens}`], ["Model cost", step.cost > 0 && cost(step.cost)],
    ["Trace", step.trace_id && html("code", {}, step.trace_id)],
    ["Link", href && html("a", { href }, say("step {}", step.number))],
  ];
  return [
    strip(figures),
    actions,
    part("Input and output", step.exchanges.map(exchange)),
    part("Evidence", step.evidence.map(evidence)),
    part("Claims", step.claims.map(claim)),
    part("State changes", Object.keys(step.changes).length ? [before ? beforeAndAfter(before, step.changes) : fields(step.changes)] : []),
  ];
}

function beforeAndAfter(before, changes) {
  return html("div.changes", {}, ["", "Before", "After"].map((title) => html("span.muted", {}, say(title))),
    Object.entries(changes).map(([path, value]) =>
      [html("code.path", {}, path), html("div.before", {}, json(readable(path, before[path]))), html("div.after", {}, json(readable(path, value)))]));
}

/** A change to a procedure's log, with names in place of the digests by which the log knows its actions. */
function readable(path, value) {
  const named = ({ mark, call_id, path: names, ...rest }) => (names ? { at: names.join(" › "), ...rest } : rest);
  return JSON.parse(JSON.stringify(value ?? null, (key, part) => (typeof part?.mark === "string" && /procedure|^waiting|^request$/.test(path) ? named(part) : part)));
}

export function strip(figures) {
  return html("dl.strip", {}, figures.map(([name, value]) => value && html("div", {}, html("dt", {}, say(name)), html("dd", {}, value))));
}

const record = (heading, rows) => html("div.record", {}, html("p", {}, heading), facts(rows.map(([name, value]) => [say(name), value])));

function exchange({ kind, name, input, output }) {
  const heading = [badge(kind), html("code", {}, kind === "rules" ? input.rule : name)];
  if (kind === "model" && input?.messages) return html("div.record", {}, html("p", {}, heading), prompt(input, output));
  return record(heading, [["Input", input !== null && json(kind === "rules" ? input.args : input)], ["Output", json(output)]]);
}

function evidence({ number, tool, args, write, status, result, sha256 }) {
  return record([badge(status, status === "ok" ? "good" : "bad"), html("code", {}, tool), `#${number} · ${say(write ? "write" : "read")}`],
    [["Arguments", json(args)], ["Result", json(result)], ["SHA-256", html("code", {}, sha256)]]);
}

function claim({ kind, text, verdict, evidence, why }) {
  return record([badge(verdict, verdict === "supported" ? "good" : "bad"), html("q", {}, text)],
    [["Kind", kind], ["Evidence", evidence], ["Reason", why]]);
}
