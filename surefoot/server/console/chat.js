// The customer's page.

import { call, newId } from "./api.js";
import { Conversation } from "./conversation.js";
import { showEarlier, warnOfCases } from "./dialogs.js";
import { button, fill, html, reconcile, redraw, submitOnEnter, tell } from "./dom.js";
import { keptFor } from "./kept.js";
import { showPeople } from "./people.js";
import { photoTray } from "./photos.js";
import { bubble, keepingEnd } from "./transcript.js";
import { locale, say, translatePage } from "./words.js";

const LAST_OPENED = `surefoot.session:${new URL(".", location).pathname}`;
const RETRY_MS = 3000;
const RECENT = 5;
const PROGRESS = { plan: "Checking…", safety_check: "Checking…", execute: "Checking the result…" };

const page = Object.fromEntries([...document.querySelectorAll("[id]")].map((part) => [part.id, part]));
// A conversation that is left stays here, so that it goes on sending what is unsent.
const conversations = new Map();
let kept;
let photos;
let conversation;
let shownFailure;
let newsIn;

/** Finds out who the customer is, since a browser may be shared, and takes up what they left. */
async function arrive() {
  const me = await call("console/customer/me").catch((failure) => tell(page.connection, whyNoNews(failure)));
  if (!me) return new Promise((wake) => setTimeout(wake, RETRY_MS)).then(arrive);
  kept = keptFor(me.name);
  showPeople(page.people, me);
  page.text.value ||= kept.get("draft") ?? "";
  photos = me.photos && photoTray(page.tray, me.photos, (text) => fill(page.problem, text));
  page.attach.hidden = !photos;
  open((await sessionToResume()) ?? newId());
  for (const session of kept.sessions()) conversationOf(session).flush();
  suggestTopics();
}

async function suggestTopics() {
  const topics = await call(`console/customer/topics?language=${locale}`).catch(() => []);
  const ask = (topic) => () => conversation.send(topic.replace(/^./, (first) => first.toUpperCase()));
  fill(page.topics, group("topics", say("Suggested topics"), topics.map((topic) => action(html("span", {}, topic), ask(topic)))));
}

function conversationOf(session) {
  if (!conversations.has(session)) conversations.set(session, new Conversation(session, kept, changed));
  return conversations.get(session);
}

function changed(one) {
  one.markRead(one === conversation);
  if (one === conversation) return draw();
  showElsewhere();
  if (one.hadUnsent && !one.outbox.length) {
    one.hadUnsent = false;
    lookElsewhere();
  }
}

/** Points to another conversation whose message has not gone through, or else to one with news. */
function showElsewhere() {
  const others = [...conversations.values()].filter((other) => other !== conversation);
  for (const other of others) other.hadUnsent ||= other.outbox.length > 0;
  const stuck = others.find(({ failure }) => failure);
  const [text, label, id] = stuck ? ["A message in another conversation has not been sent.", "Show it", stuck.session]
    : ["You have a message in another conversation.", "Read it", newsIn];
  redraw(page.elsewhere, [text, id], () => id && [html("span", {}, say(text)), action(label, () => open(id))]);
}

/** The browser's last conversation if it is this customer's, as after a guest logs in. Else their own last. */
async function sessionToResume() {
  const [last, own] = [localStorage.getItem(LAST_OPENED), kept.get("session")];
  const theirs = last && last !== own ? await call("sessions").catch(() => []) : [];
  if (!theirs.some(({ id }) => id === last)) return own;
  kept.adopt(last);
  return last;
}

function open(session) {
  localStorage.setItem(LAST_OPENED, session);
  conversation?.stop();
  if (conversation && !conversation.outbox.length) conversations.delete(conversation.session);
  kept.set("session", session);
  conversation = conversationOf(session);
  for (const part of [page.transcript, page.offers]) fill(part);
  conversation.listen();
  if (conversation.outbox.length) conversation.flush();
  changed(conversation);
  lookElsewhere();
}

/** Points to news in the customer's other recent conversations, or to one that the backend began. */
async function lookElsewhere() {
  newsIn = null;
  showElsewhere();
  const here = conversation;
  for (const { id } of await call(`sessions?limit=${RECENT}`).catch(() => [])) {
    const read = kept.get(`read:${id}`);
    const news = id === here.session ? [] : await call(`sessions/${encodeURIComponent(id)}/messages?after=${read ?? 0}`).catch(() => []);
    // One in which the customer has written since was read on another device.
    if (here === conversation && news.length && news.every(({ role }) => role !== "customer")) {
      newsIn = id;
      return showElsewhere();
    }
  }
}

function draw() {
  const { messages, outbox, unseen, standing, offer, cases, step, failure, outage } = conversation;
  keepingEnd(page.scroller, () => {
    page.welcome.hidden = messages.length + outbox.length > 0;
    page.scroller.dir = page.composer.dir = conversation.direction;
    const key = ({ id }) => `${id} ${conversation.isTakenOver} ${caption("confirm", "Confirm")}`;
    reconcile(page.transcript, messages, ({ id }) => id, (message) => line(asSeen(message, messages)));
    for (const part of page.transcript.querySelectorAll("[data-caption]")) {
      const text = conversation.captions[part.dataset.caption];
      if (text && text !== part.textContent) part.textContent = text;
    }
    const asked = standing ?? (offer && { id: offer.id, pending: offer, buttons: {}, isEarlier: true });
    reconcile(page.offers, asked && !outbox.length ? [asked] : [], key, offers);
    reconcile(page.cases, outbox.length ? [] : cases, key, waiting);
    redraw(page.outbox, [unseen.map(({ id }) => id), failure?.mayPass], () => unseen.map((item) => unsent(item, failure?.mayPass)));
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
const line = (message) => bubble(message, "You");

/** Choices are shown once, as buttons, and one that was pressed is echoed by its label. */
function asSeen(message, messages) {
  if (message.role === "agent") return { ...message, text: message.body || message.text };
  const offered = messages.findLast(({ id, role }) => id < message.id && role === "agent")?.choices ?? {};
  return message.role === "customer" && Object.hasOwn(offered, message.text) ? { ...message, text: offered[message.text] } : message;
}

function unsent({ at, button, label, text, body }, isStuck) {
  const shown = line({ role: "customer", at, button, body: label, text: label ?? text, attachments: body.attachments });
  if (isStuck) shown.append(html("p.unsent", {}, say("Not sent yet. We will keep trying.")));
  return shown;
}

// The button is about to go, so the focus moves first. On a phone that would raise the keyboard.
function action(label, act, kind) {
  return button(typeof label === "string" ? say(label) : label, (event) => {
    if (event.detail > 1) return; // a double click's second half could land on the next question
    if (event.pointerType !== "touch") page.text.focus();
    act();
  }, kind);
}

const group = (kind, name, ...parts) => html(`div.offer.${kind}`, { role: "group", "aria-label": name }, parts);
const answer = (label, name, id, kind) => action(html("span", {}, label), () => conversation.press(name, id, label), kind);

function offers({ pending, choices, buttons, isEarlier }) {
  if (pending?.kind === "confirm") {
    // Under other words, the buttons need their question beside them.
    return group("confirm", pending.summary, isEarlier && html("span.text", {}, pending.summary),
      answer(buttons.confirm ?? caption("confirm", "Confirm"), "confirm", pending.id, "primary"),
      answer(buttons.decline ?? caption("decline", "Decline"), "decline", pending.id));
  }
  return group("choices", say("Choices"), Object.entries(choices).map(([value, label]) =>
    action(html("span", {}, label), () => conversation.send(value, { label }))));
}

function waiting({ id, kind, summary }) {
  const { captions } = conversation;
  const text = kind === "review" ? captions.waiting.replace("{action}", () => summary) : captions.with_staff;
  const way = { review: captions.withdraw, handoff: !conversation.isTakenOver && captions.back }[kind];
  return group("waiting", text, html("span", {}, text), way && answer(way, "decline", id));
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
  const attachments = photos ? await photos.take() : [];
  if (!attachments) return;
  const text = page.text.value.trim();
  kept.set("draft", (page.text.value = ""));
  page.scroller.scrollTop = page.scroller.scrollHeight;
  if (text || attachments.length) conversation.send(text, { attachments });
});
// Until now, the browser would have submitted the form itself, and lost the message.
page.send.disabled = false;

await arrived;
page.text.addEventListener("input", () => kept.set("draft", conversation.wantsSecret ? null : page.text.value));
page.restart.addEventListener("click", () => (conversation.cases.length ? warnOfCases(page.dialog, conversation.cases, restart) : restart()));
page.earlier.addEventListener("click", () => showEarlier(page.dialog, conversation.session, open));
page.attach.addEventListener("click", () => page.files.click());
page.files.addEventListener("change", () => {
  fill(page.problem);
  [...page.files.files].forEach(photos.add);
  page.files.value = "";
});
addEventListener("online", () => conversations.forEach((each) => each.flush()));
// A browser allows six connections to a site, so a hidden tab gives its stream up.
document.addEventListener("visibilitychange", () => {
  if (document.hidden) return conversation.stop();
  conversation.listen();
  lookElsewhere();
});
