// Replay and fork from a step. Both run on a copy, and call no tool.

import { link } from "./address.js";
import { call, staffPath } from "./api.js";
import { button, fill, html, redraw } from "./dom.js";
import { stepView } from "./step.js";
import { bubble } from "./transcript.js";
import { say } from "./words.js";

const CAUSES = {
  code: "The code of the rule {} has changed.",
  backend: "The code of the rule {} is the same, so the backend has changed.",
  unknown: "The rule {} answers otherwise. It can't be told whether its code, its wording or its data has changed.",
};
const DOUBTS = {
  simulated: "{} was never sent like this, and is taken to succeed.",
  run_today: "{} was run against today's backend.",
  borrowed: "{} was given an answer that was recorded in other circumstances.",
  assumed: "The event {} was for other terms, and is taken to hold for these.",
  skipped: "The event {} was left out, since nothing in the fork waits for it.",
  unknown: "{} has no answer in the recording.",
  secret: "{} depends on a secret. Secrets are never stored, so the fork can't know whether it is right.",
  message: "This message held a secret, and would meet another question here. The fork can't know how it would be read.",
};

/** A place for a result, and a function that shows the latest work's there. */
function results() {
  const place = html("div.rerun", { role: "status" });
  let latest;
  async function run(work) {
    fill(place, html("p.muted", {}, say("Working on it…")));
    const mine = (latest = work().catch((failure) => html("p.problem", {}, failure.message)));
    const shown = await mine;
    if (mine === latest) fill(place, shown);
  }
  return [place, run];
}

const replay = async (session, from_step, fresh_rules) => replayed(session, await call(staffPath(session, "replay"), { from_step, fresh_rules }));

/** The button that replays the whole session, with the choice of rules to run afresh. */
export function replayBar(session, ...otherTools) {
  const [result, run] = results();
  const rules = html("select", { "aria-label": say("Rules in a replay") });
  const freshRules = () => JSON.parse(rules.value);

  function offerRulesOf(steps) {
    const names = [...new Set(steps.flatMap((step) => step.exchanges).filter(({ kind }) => kind === "rules").map(({ input }) => input.rule))];
    const options = [[false, say("with the rules as recorded")], [true, say("with all rules run afresh")], ...names.map((name) => [[name], say("with {} run afresh", name)])];
    redraw(rules, names, () => options.map(([value, text]) => html("option", { value: JSON.stringify(value) }, text)));
  }

  const start = button(say("Replay"), () => run(() => replay(session, 1, freshRules())), "primary");
  offerRulesOf([]);
  return { element: html("div.reruns", {}, html("div.actions", {}, start, rules, html("span.others", {}, otherTools)), result), freshRules, offerRulesOf };
}

/** `original` has the session's `turns`, and `linesOf(turn)`: what was heard in one, and what was said. */
export function reruns(session, step, freshRules, original) {
  const [result, run] = results();
  const text = html("input");
  const slots = html("input", { placeholder: '{"amount": 40}', spellcheck: "false", autocapitalize: "off" });

  async function fork() {
    const change = { at_step: step.number, text: text.value.trim() || null, slots: parsed(slots.value) };
    const found = await call(staffPath(session, "fork"), change);
    return forked(found, beside(original, step.turn, found, change.text));
  }

  function onsubmit(event) {
    event.preventDefault();
    run(fork);
  }

  const form = html("form", { hidden: "", onsubmit },
    html("label", {}, say("Another message for this turn"), text),
    html("label", {}, say("Or other slot values, as JSON"), slots),
    html("button.primary", {}, say("Run the fork")));
  const opener = button(say("Fork here"), () => {
    form.hidden = !form.hidden;
    opener.ariaExpanded = !form.hidden;
    if (!form.hidden) text.focus();
  });
  opener.ariaExpanded = false;

  return html("div.reruns", {},
    html("div.actions", {}, button(say("Replay from here"), () => run(() => replay(session, step.number, freshRules()))), opener),
    form, result);
}

function parsed(text) {
  if (!text.trim()) return null;
  try {
    if (text.trim().startsWith("{")) return JSON.parse(text);
  } catch {
    // Told below, in the page's language.
  }
  throw new Error(say("Slot values must be a JSON object, such as {}", '{"amount": 40}'));
}

function replayed(session, { steps, diverged, diff, cause, rule, changed_rules, uncompared_rules }) {
  const caveats = [
    changed_rules.length > 0 && say("The code of {} has changed, and was not run. Its recorded verdict was used.", changed_rules.join(", ")),
    uncompared_rules.length > 0 && say("It can't be told whether the code of {} has changed, and it was not run.", uncompared_rules.join(", ")),
  ].filter(Boolean).map((text) => html("p.notice.caveat", {}, text));
  if (!diverged && caveats.length) return [caveats, html("p.muted", {}, say("The rest went as recorded. Replay with rules run afresh to see what they now say."))];
  if (!diverged) return html("p.notice", {}, say("No difference. Steps replayed: {}.", steps.length), " ", say("Tools and models were not called."));
  return [
    caveats,
    html("p.problem", {}, html("span", {}, say("The replay differs at step {}.", diverged.number), " ", rule ? say(CAUSES[cause], rule) : say("The agent's code or wording has changed.")),
      html("a", { href: link("sessions", session, { step: diverged.number }) }, say("step {}", diverged.number))),
    diff && html("pre", { tabindex: 0 }, diff),
    html("div.steps", {}, stepView(diverged)),
  ];
}

/** Each turn from `first` on: as it went, and as it goes in the fork. */
function beside({ turns, linesOf }, first, fork, retyped) {
  const byTurn = Map.groupBy(fork.steps, (step) => step.turn);
  const replies = new Map([...byTurn.keys()].map((turn, at) => [turn, fork.turns[at]]));
  const last = fork.stopped_at ? fork.steps.at(-1).turn : Infinity;
  const lines = (heard, said) => [heard && bubble({ ...heard, at: null }), said?.text && bubble({ role: said.role ?? "agent", text: said.text })];

  function row(turn) {
    const [heard, said] = linesOf(turn);
    const reply = replies.get(turn);
    const note = turn >= last ? "Can't be known." : !reply && "Left out: nothing waits for it.";
    const ownInput = turn === first && retyped ? { role: "customer", text: retyped } : replies.has(turn) && heard;
    const differs = (reply?.text ?? "") !== (said?.text ?? "");
    return [html("div.original", {}, lines(heard, said)),
      html(`div.forked.${differs ? "differs" : "same"}`, {}, lines(ownInput, reply), note && html("p.muted", {}, say(note)))];
  }

  return html("div.compared", {}, html("h4", {}, say("What happened")), html("h4", {}, say("In the fork")), turns.filter((turn) => turn >= first).map(row));
}

function doubt(alike) {
  const [{ kind, name, why }] = alike;
  const meaning = kind === "secret" ? DOUBTS[name === "message" ? name : kind] : DOUBTS[why];
  return html("li", {}, html("strong", {}, say("step {}", alike.map(({ step }) => step).join(", "))), " ", say(meaning, name));
}

function forked({ steps, doubts, stopped_at }, comparison) {
  const byStep = Map.groupBy(doubts, (doubt) => doubt.step);
  return [
    html("p.notice", {}, say("A simulation: nothing was changed, and the customer sees none of it."), " ",
      doubts.length > 0 && html("strong", {}, say("It is uncertain from step {} on.", doubts[0].step))),
    comparison,
    stopped_at && html("p.problem", {}, say("The recording ends at step {}. What would have followed can't be known.", stopped_at)),
    doubts.length > 0 && [
      html("h4", {}, say("What the fork can't be sure of")),
      html("ul.doubts", {}, [...Map.groupBy(doubts, ({ name, why }) => `${why} ${name}`).values()].map(doubt)),
    ],
    html("div.steps", {}, steps.map((step) => stepView(step, { doubts: byStep.get(step.number) }))),
  ];
}
