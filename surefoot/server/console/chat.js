// The customer's page.

import { newId } from "./api.js";
import { Conversation } from "./conversation.js";
import { button, fill, html, reconcile, submitOnEnter, tell } from "./dom.js";
import { bubble, keepingEnd } from "./transcript.js";
import { say, translatePage } from "./words.js";

const REMEMBERED = `surefoot.session:${new URL(".", location).pathname}`;
const PROGRESS = { plan: "Checking…", safety_check: "Checking…", execute: "Checking the result…" };

const page = Object.fromEntries([...document.querySelectorAll("[id]")].map((part) => [part.id, part]));
let conversation;
let shownFailure;

function open(session) {
  conversation?.stop();
  localStorage.setItem(REMEMBERED, session);
  conversation = new Conversation(session, (changed) => changed === conversation && draw());
  conversation.listen();
  fill(page.transcript);
  draw();
}

function draw() {
  const { messages, outbox, unseen, standing, reviews, step, failure, outage } = conversation;
  keepingEnd(page.scroller, () => {
    page.welcome.hidden = messages.length + outbox.length > 0;
    reconcile(page.transcript, messages, ({ id }) => id, line);
    reconcile(page.offers, standing && !outbox.length ? [standing] : [], ({ id }) => id, offers);
    reconcile(page.reviews, outbox.length ? [] : reviews, ({ id }) => id, review);
    fill(page.outbox, unseen.map((item) => line({ role: "customer", ...item })));
    tell(page.progress, outbox.length && !failure ? say(PROGRESS[step] ?? "Working on it…") : "");
    tell(page.connection, outage && !failure ? whyNoNews(outage) : "");
    if (failure !== shownFailure) showFailure((shownFailure = failure));
  });
}

function whyNoNews({ status, mayPass, message }) {
  if (status === 404) return say("This conversation is not available. Please start a new one.");
  return mayPass ? say("Connection lost. Reconnecting…") : message;
}

function showFailure(failure) {
  const retry = failure?.mayPass && action("Try again", () => conversation.flush());
  fill(page.problem, failure && [html("span", {}, failure.status === 404 ? whyNoNews(failure) : failure.message), retry]);
  if (failure?.text && !failure.mayPass) page.text.value ||= failure.text;
}

const line = (message) => bubble(message, "You");

// The button is about to go, so the focus moves first. On a phone that would raise the keyboard.
function action(label, act, kind) {
  return button(typeof label === "string" ? say(label) : label, (event) => {
    if (event.detail > 1) return; // a double click's second half could land on the next question
    if (event.pointerType !== "touch") page.text.focus();
    act();
  }, kind);
}

const group = (kind, name, ...parts) => html(`div.offer.${kind}`, { role: "group", "aria-label": name }, parts);
const press = (name, id) => () => conversation.press(name, id);

function offers({ pending, choices }) {
  if (pending?.kind === "confirm") {
    return group("confirm", pending.summary,
      action("Confirm", press("confirm", pending.id), "primary"), action("Decline", press("decline", pending.id)));
  }
  if (pending && pending.kind !== "review") {
    return group("waiting", say("With the support team"), html("span", {}, say("With the support team")));
  }
  return group("choices", say("Choices"), Object.entries(choices).map(([value, label]) =>
    action(html("span", {}, label), () => conversation.send(value))));
}

function review({ id, summary }) {
  const waits = say("Waiting for approval: {}", summary);
  return group("waiting", waits, html("span", {}, waits), action("Withdraw request", press("decline", id)));
}

page.composer.addEventListener("submit", (event) => {
  event.preventDefault();
  const text = page.text.value.trim();
  page.text.value = "";
  page.scroller.scrollTop = page.scroller.scrollHeight;
  if (text) conversation.send(text);
});
page.restart.addEventListener("click", () => {
  open(newId());
  page.text.focus();
});
// A browser allows six connections to a site, so a hidden tab gives its stream up.
document.addEventListener("visibilitychange", () => (document.hidden ? conversation.stop() : conversation.listen()));

translatePage();
page.text.placeholder = say("Write a message");
submitOnEnter(page.text);
open(localStorage.getItem(REMEMBERED) ?? newId());
