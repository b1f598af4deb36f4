// The answers to a case. A review can also be approved on other terms, and given a reason.

import { desk, slotLabel } from "./desk.js";
import { button, fill, html, tell } from "./dom.js";
import { drafted } from "./drafts.js";
import { KINDS } from "./kinds.js";
import { time } from "./values.js";
import { locale, say } from "./words.js";

/** The second half of a double click can land on a button that has only just appeared. */
export const once = (action) => (event) => event.detail > 1 || action();

const reasonField = (reason) => html("label", {}, say("Reason, which the customer will read (optional)"), reason);

export function decisionForm(pending, act) {
  const { advice, answers } = KINDS[pending.kind];
  const isReview = pending.kind === "review";
  const reason = drafted(html("input"), pending.id, "reason");
  const note = html("p.muted");
  let isBusy = false;

  async function decide(route, verdict) {
    isBusy = form.disabled = true;
    const isDone = await act(route, isReview ? { ...verdict, reason: reason.value.trim() || null, language: locale } : verdict);
    if (isDone) form.querySelectorAll("input").forEach((field) => field.forget());
    isBusy = form.disabled = false;
  }


  const buttons = answers.map(({ label, route, verdict, look }) => button(say(label), once(() => decide(route, verdict)), look));
  // Approve would pass the old terms, whatever has been typed below it.
  const [opener, terms] = termsForm(pending, "Change terms", (args) => decide("review", { approve: true, args }), (isOpen) => (buttons[0].hidden = isOpen));

  const form = html("fieldset.decision", {}, note,
    isReview && reasonField(reason),
    html("div.actions", {}, buttons, isReview && Object.keys(pending.args).length > 0 && opener), isReview && terms);
  form.allow = ({ brief }, isOthers) => {
    const hasApproved = isReview && brief.approved_by.includes(desk.name);
    form.disabled = isBusy || isOthers;
    buttons[0].disabled = hasApproved;
    tell(note, say(hasApproved ? "You have approved this. It waits for another colleague." : advice));
  };
  return form;
}

/** An offer that waits for the customer, which staff can replace. */
export function offerForm(offer, act) {
  const reason = drafted(html("input"), offer.id, "reason");
  const [opener, terms] = termsForm(offer, "Offer other terms", async (args) => {
    const isDone = await act("review", { pending_id: offer.id, approve: true, args, reason: reason.value.trim() || null, language: locale });
    if (isDone) terms.querySelectorAll("input").forEach((field) => field.forget());
  });
  terms.prepend(reasonField(reason));
  return html("fieldset.decision.waiting", {},
    html("div", {}, html("h3", {}, say("An offer waits for the customer")), html("p.summary", {}, offer.summary), html("p.muted", {}, say("Expires"), " ", time(offer.expires_at))),
    html("div.actions", {}, opener), terms);
}

/** The button that opens the terms, and their form. It starts open if it holds a draft. */
function termsForm({ id, tool, args }, label, offer, toggled) {
  const typed = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const inputs = Object.entries(args).map(([name, value]) => drafted(html("input", { name, value: typed(value) }), id, "terms", name));
  const problem = html("p.problem", { role: "alert" });

  function onsubmit(event) {
    event.preventDefault();
    const changed = inputs.filter((input) => input.value !== input.defaultValue);
    fill(problem, !changed.length && say("Change a value first."));
    if (changed.length) offer(Object.fromEntries(changed.map(({ name, value }) => [name, typeof args[name] === "string" ? value.trim() : parsed(value)])));
  }

  const form = html("form.terms", { onsubmit },
    inputs.map((input) => html("label", {}, slotLabel(tool, input.name), input)), problem,
    html("p.muted", {}, say("Nothing is done until the customer confirms the new terms.")),
    html("button.primary", {}, say("Offer these terms")));
  const opener = button(say(label), () => show(form.hidden));

  function show(isOpen) {
    form.hidden = !isOpen;
    opener.ariaExpanded = isOpen;
    toggled?.(isOpen);
  }

  show(inputs.some((input) => input.value !== input.defaultValue));
  return [opener, form];
}

/** What is not JSON goes as text, and the server says whether the tool takes it. */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
