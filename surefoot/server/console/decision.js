// The answers to a case. A review can also be approved on other terms, and given a reason.

import { desk } from "./desk.js";
import { button, fill, html, tell } from "./dom.js";
import { KINDS } from "./kinds.js";
import { say } from "./words.js";

export function decisionForm(pending, act) {
  const { advice, answers } = KINDS[pending.kind];
  const isReview = pending.kind === "review";
  const reason = html("input");
  const note = html("p.muted");
  let isBusy = false;

  async function decide(route, verdict) {
    isBusy = form.disabled = true;
    await act(route, isReview ? { ...verdict, reason: reason.value.trim() || null } : verdict);
    isBusy = form.disabled = false;
  }

  // The second half of a double click on the list can land here, on a narrow screen.
  const once = (action) => (event) => event.detail > 1 || action();
  const buttons = answers.map(({ label, route, verdict, look }) => button(say(label), once(() => decide(route, verdict)), look));
  const terms = termsForm(pending.args, (args) => decide("review", { approve: true, args }));
  const opener = button(say("Change terms"), () => {
    opener.ariaExpanded = !(terms.hidden = !terms.hidden);
    // Approve would pass the old terms, whatever has been typed below it.
    buttons[0].hidden = !terms.hidden;
  });
  opener.ariaExpanded = false;

  const form = html("fieldset.decision", {}, note,
    isReview && html("label", {}, say("Reason, which the customer will read (optional)"), reason),
    html("div.actions", {}, buttons, isReview && Object.keys(pending.args).length > 0 && opener), isReview && terms);
  form.allow = ({ brief }, isOthers) => {
    const hasApproved = isReview && brief.approved_by.includes(desk.name);
    form.disabled = isBusy || isOthers;
    buttons[0].disabled = hasApproved;
    tell(note, say(hasApproved ? "You have approved this. It waits for another colleague." : advice));
  };
  return form;
}

function termsForm(args, offer) {
  const typed = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const inputs = Object.entries(args).map(([name, value]) => html("input", { name, value: typed(value) }));
  const problem = html("p.problem", { role: "alert" });

  function onsubmit(event) {
    event.preventDefault();
    const changed = inputs.filter((input) => input.value !== input.defaultValue);
    fill(problem, !changed.length && say("Change a value first."));
    if (changed.length) offer(Object.fromEntries(changed.map(({ name, value }) => [name, typeof args[name] === "string" ? value.trim() : parsed(value)])));
  }

  return html("form.terms", { hidden: "", onsubmit },
    inputs.map((input) => html("label", {}, html("code", {}, input.name), input)), problem,
    html("p.muted", {}, say("Nothing is done until the customer confirms the new terms.")),
    html("button.primary", {}, say("Offer these terms")));
}

/** What is not JSON goes as text, and the server says whether the tool takes it. */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
