// Replay and fork from a step. Both run on a copy, and call no tool.

import { call, staffPath } from "./api.js";
import { button, fill, html } from "./dom.js";
import { stepView } from "./step.js";
import { bubble } from "./transcript.js";
import { facts, json } from "./values.js";
import { say } from "./words.js";

export function reruns(session, step) {
  const result = html("div.rerun", { role: "status" });
  const fresh = html("input", { type: "checkbox" });
  const text = html("input");
  const slots = html("input", { placeholder: '{"amount": 40}', spellcheck: "false", autocapitalize: "off" });
  let latest;

  async function run(work) {
    fill(result, html("p.muted", {}, say("Working on it…")));
    const mine = (latest = work().catch((failure) => html("p.problem", {}, failure.message)));
    const shown = await mine;
    if (mine === latest) fill(result, shown);
  }

  const replay = async () =>
    replayed(await call(staffPath(session, "replay"), { from_step: step.number, fresh_rules: fresh.checked }));
  const fork = async () =>
    forked(await call(staffPath(session, "fork"), { at_step: step.number, text: text.value.trim() || null, slots: parsed(slots.value) }));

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
    html("div.actions", {}, button(say("Replay from here"), () => run(replay)), opener,
      html("label.check", {}, fresh, say("Run the rules afresh in a replay"))),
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

const stepList = (steps) => html("div.steps", {}, steps.map((step) => stepView(step)));

function replayed({ steps, diverged, diff }) {
  if (!diverged) return html("p.notice", {}, say("No difference. Steps replayed: {}.", steps.length));
  return [
    html("p.problem", {}, say("Today's code differs at step {}.", diverged.number)),
    diff && html("pre", { tabindex: 0 }, diff),
    stepList([diverged]),
  ];
}

function forked({ steps, turns, unrecorded }) {
  return [
    html("p.notice", {}, say("A simulation: nothing was changed, and the customer sees none of it.")),
    turns.filter((turn) => turn.text).map(({ text }) => bubble({ role: "agent", text })),
    unrecorded.length > 0 && [
      html("h4", {}, say("Not in the recording")),
      facts(unrecorded.map(({ kind, name, output }) => [`${kind} ${name}`, json(output)])),
    ],
    stepList(steps),
  ];
}
