// The customer's page.

import { call, newId } from "./api.js";
import { Conversation } from "./conversation.js";
import { showEarlier, warnOfCases } from "./dialogs.js";
import { button, fill, html, reconcile, submitOnEnter, tell } from "./dom.js";
import { keptFor } from "./kept.js";
import { showPeople } from "./people.js";
import { bubble, keepingEnd } from "./transcript.js";
import { say, translatePage } from "./words.js";

const LAST_OPENED = `surefoot.session:${new URL(".", location).pathname}`;
const RETRY_MS = 3000;
const RECENT = 5;
const PROGRESS = { plan: "Checking…", safety_check: "Checking…", execute: "Checking the result…" };

const page = Object.fromEntries([...document.querySelectorAll("[id]")].map((part) => [part.id, part]));
let kept;
let conversation;
let shownFailure;

/** Finds out who the customer is, since a browser may be shared, and takes up what they left. */
async function arrive() {
  const me = await call("console/customer/me").catch((failure) => tell(page.connection, whyNoNews(failure)));
  if (!me) return new Promise((wake) => setTimeout(wake, RETRY_MS)).then(arrive);
  kept = keptFor(me.name);
  showPeople(page.people, me);
  page.text.value ||= kept.get("draft") ?? "";
  open((await sessionToResume()) ?? newId());
  for (const session of kept.sessions()) if (session !== conversation.session) new Conversation(session, kept, () => {}).flush();
}

/** The browser's last conversation if it is this customer's, as after a guest logs in. Else their own last. */
async function sessionToResume() {
  const [last, own] = [localStorage.getItem(LAST_OPENED), kept.get("session")];
  const theirs = last && last !== own ? await call("sessions").catch(() => []) : [];
  return theirs.some(({ id }) => id === last) ? last : own;
}

function open(session) {
  localStorage.setItem(LAST_OPENED, session);
  conversation?.stop();
  kept.set("session", session);
  conversation = new Conversation(session, kept, (changed) => changed === conversation && draw());
  for (const part of [page.transcript, page.offers]) fill(part);
  conversation.listen();
  conversation.flush();
  draw();
  lookElsewhere();
}

/** Points to news in the customer's other recent conversations, or to one that the backend began. */
async function lookElsewhere() {
  fill(page.elsewhere);
  const here = conversation;
  for (const { id } of await call(`sessions?limit=${RECENT}`).catch(() => [])) {
    const read = kept.get(`read:${id}`);
    const news = id === here.session ? [] : await call(`sessions/${encodeURIComponent(id)}/messages?after=${read ?? 0}`).catch(() => []);
    // One in which the customer has written since was read on another device.
    if (here === conversation && news.length && news.every(({ role }) => role !== "customer")) {
      return fill(page.elsewhere, html("span", {}, say("You have a message in another conversation.")), action("Read it", () => open(id)));
    }
  }
}

function draw() {
  const { messages, outbox, unseen, standing, cases, step, failure, outage } = conversation;
  keepingEnd(page.scroller, () => {
    page.welcome.hidden = messages.length + outbox.length > 0;
    page.scroller.dir = page.composer.dir = conversation.direction;
    const key = ({ id }) => `${id} ${conversation.isTakenOver} ${caption("confirm", "Confirm")}`;
    reconcile(page.transcript, messages, ({ id }) => id, line);
    for (const part of page.transcript.querySelectorAll("[data-caption]")) {
      const text = conversation.captions[part.dataset.caption];
      if (text && text !== part.textContent) part.textContent = text;
    }
    reconcile(page.offers, standing && !outbox.length ? [standing] : [], key, offers);
    reconcile(page.cases, outbox.length ? [] : cases, key, waiting);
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

const caption = (key, english) => conversation.captions[key] ?? say(english);
const captioned = (key, english) => html("span", {}, caption(key, english));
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
      action(captioned("confirm", "Confirm"), press("confirm", pending.id), "primary"),
      action(captioned("decline", "Decline"), press("decline", pending.id)));
  }
  return group("choices", say("Choices"), Object.entries(choices).map(([value, label]) =>
    action(html("span", {}, label), () => conversation.send(value))));
}

function waiting({ id, kind, summary }) {
  const { captions } = conversation;
  const text = kind === "review" ? captions.waiting.replace("{action}", () => summary) : captions.with_staff;
  const way = { review: captioned("withdraw"), handoff: !conversation.isTakenOver && captioned("back") }[kind];
  return group("waiting", text, html("span", {}, text), way && action(way, press("decline", id)));
}

function restart() {
  open(newId());
  page.text.focus();
}

translatePage();
page.text.placeholder = say("Write a message");
submitOnEnter(page.text);
const arrived = arrive();

page.composer.addEventListener("submit", async (event) => {
  event.preventDefault();
  await arrived;
  const text = page.text.value.trim();
  kept.set("draft", (page.text.value = ""));
  page.scroller.scrollTop = page.scroller.scrollHeight;
  if (text) conversation.send(text);
});

await arrived;
page.text.addEventListener("input", () => kept.set("draft", conversation.wantsSecret ? null : page.text.value));
page.restart.addEventListener("click", () => (conversation.cases.length ? warnOfCases(page.dialog, conversation.cases, restart) : restart()));
page.earlier.addEventListener("click", () => showEarlier(page.dialog, conversation.session, open));
addEventListener("online", () => conversation.flush());
// A browser allows six connections to a site, so a hidden tab gives its stream up.
document.addEventListener("visibilitychange", () => {
  if (document.hidden) return conversation.stop();
  conversation.listen();
  lookElsewhere();
});
