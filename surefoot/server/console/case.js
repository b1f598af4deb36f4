// One case: why it waits or how it ended, the decision that it asks for, and the conversation.

import { address, link } from "./address.js";
import { call, newId, staffPath } from "./api.js";
import { suggestions } from "./beside.js";
import { brief, inWords, record } from "./brief.js";
import { decisionForm, offerForm, once } from "./decision.js";
import { desk } from "./desk.js";
import { askForRefresh, button, fill, html, reconcile, redraw, submitOnEnter } from "./dom.js";
import { drafted } from "./drafts.js";
import { ended } from "./kinds.js";
import { notesCard } from "./notes.js";
import { bubble, keepingEnd } from "./transcript.js";
import { empty, time } from "./values.js";
import { locale, say } from "./words.js";

const SECOND_CLICK_MS = 800;

export function caseView(id) {
  const [about, ownership, latest, offering, deciding, history] = ["about", "owner", "latest", "offering", "deciding", "history"].map((part) => html(`div.${part}`));
  const outcome = html("div.notice.ending", { role: "status", tabindex: -1 });
  const problem = html("p.problem", { role: "alert" });
  const transcript = html("div.transcript", { role: "log", tabindex: 0, "aria-label": say("Conversation") });
  const reply = replyForm(id, send);
  const notes = notesCard(id, (text) => post("note", { text }));
  const back = html("a.back", {}, `← ${say("Inbox")}`);
  const element = html("div.case", { tabindex: -1 }, back,
    html("div.sheet", {}, html("section.card", {}, outcome, about, latest, ownership, offering, deciding, problem), notes, history),
    html("section.card.talk", {}, html("h3", {}, say("Conversation")), transcript, reply.element));
  const messages = new Map();
  const suggestFor = suggestions(reply.element);
  let file, told, isForgotten;
  let [asked, shown] = [0, 0];

  const post = (route, body) => call(staffPath(file.case.session_id, route), body);

  /** Sends a decision or a claim. If a colleague was first, it says who, and what they did. */
  async function act(route, body) {
    let isDone = false;
    fill(problem);
    try {
      // Approval is no promise: a rule may still refuse, so show what came of it.
      told = (await post(route, { pending_id: id, ...body })).text;
      isDone = true;
      // Settling the case of a deleted conversation leaves nothing to fetch.
      if (isForgotten && route === "settle") return gone();
    } catch (failure) {
      if (failure.status === 409) await refresh().catch(() => null);
      fill(problem, failure.status === 409 ? whoWasFirst(body?.pending_id) ?? failure.message : failure.message).scrollIntoView({ block: "nearest" });
    }
    await refresh().catch(() => null);
    if (file?.ending) outcome.focus();
    askForRefresh(element);
    return isDone;
  }

  function whoWasFirst(offer) {
    if (offer && offer !== file?.offer?.id) return say("That offer no longer waits, so nothing was changed.");
    const ending = !offer && file?.ending;
    if (ending) return say("Too late, so nothing was changed. {}.", ended(ending.how, ending.by));
    return whoHasIt();
  }

  function whoHasIt() {
    const cases = file ? [file.case, ...file.other_cases.filter((other) => other.session_id === file.case.session_id)] : [];
    const taken = cases.find(({ owner }) => owner && owner !== desk.name);
    return taken && say(taken.id === id ? "{} has this case." : "{} has another case in this conversation.", taken.owner);
  }

  async function send(draft) {
    try {
      await post("reply", draft);
    } catch (failure) {
      if (failure.status !== 409) throw failure;
      await refresh();
      throw new Error(whoHasIt() ?? failure.message);
    }
  }

  function draw() {
    const { case: pending, ending } = file;
    const isOthers = Boolean(pending.owner) && pending.owner !== desk.name;
    redraw(about, [pending, file.why, ending, Math.floor(Date.now() / 60_000)], () => brief(file));
    redraw(history, [file.lookups, file.writes, file.other_cases], () => pending.brief && record(file));
    redraw(ownership, [pending.owner, ending], () => !ending && claimBar(pending.owner, act));
    redraw(deciding, Boolean(ending), () => !ending && decisionForm(pending, act));
    reply.element.classList.toggle("is-handoff", pending.kind === "handoff" && !ending && !pending.brief.reasons.includes("answer_to_staff"));
    deciding.firstChild?.allow(pending, isOthers);
    // An offer belongs with the review that made it, and with a handoff that has come up since.
    const offer = (ending ? ending.how === "changed" : pending.kind === "handoff") && file.offer;
    redraw(offering, offer, () => offer && offerForm(offer, act));
    if (offer) offering.firstChild.disabled = isOthers;
    reply.suit(!ending && !file.offer, Boolean(file.offer));
    notes.hidden = !pending.brief;
    notes.show(file.notes);
    redraw(outcome, [ending, told], () => ending && [
      html("p", {}, html("strong", {}, ended(ending.how, ending.by)), " · ", time(ending.at)),
      ending.reason && html("p.text", {}, html("q", {}, ending.reason)),
      ending.args && !offer && inWords(ending.args, pending.tool),
      told && html("p.text", {}, say("The customer was told: {}", told)),
    ]);
  }

  function gone() {
    file = null;
    fill(element, back, empty("No such case", "It has been settled, or its conversation has been deleted."));
  }

  async function refresh() {
    back.href = link("inbox", null, address().filters);
    const mine = ++asked;
    const found = await call(`staff/cases/${encodeURIComponent(id)}?language=${locale}`).catch((failure) => {
      if (failure.status !== 409) throw failure;
    });
    if (mine < shown) return;
    shown = mine;
    if (!(file = found)) return gone();
    draw();
    await refreshTranscript();
    const isMine = [null, desk.name].includes(found.case.owner);
    if (found.case.unread && !found.ending && isMine && element.isConnected && !document.hidden) {
      await post("mark-read", { pending_id: id }).then(() => askForRefresh(element), () => null);
    }
  }

  async function refreshTranscript() {
    // An unsettled write outlives its session, and must still be settled.
    if ((isForgotten = !file.case.brief)) {
      reply.element.hidden = true;
      return fill(transcript, html("p.muted", {}, say("This conversation has been deleted.")));
    }
    const after = [...messages.keys()].at(-1) ?? 0;
    for (const message of await call(staffPath(file.case.session_id, `messages?after=${after}`))) messages.set(message.id, message);
    const all = [...messages.values()];
    keepingEnd(transcript, () => reconcile(transcript, all, (message) => message.id, bubble));
    const newest = all.findLast(({ role }) => role === "customer" || role === "staff");
    if (file) keepingEnd(transcript, () => suggestFor(file, newest));
    redraw(latest, newest?.id, () => newest && [html("h3", {}, say("Newest message")), bubble(newest)]);
  }

  function showIn(pane) {
    fill(pane, element).scrollTop = 0;
    transcript.scrollTop = transcript.scrollHeight;
    element.focus({ preventScroll: true });
  }

  return { element, refresh, showIn, hasDraft: reply.hasDraft };
}

function claimBar(owner, act) {
  const bar = (words, label, action) => [words, button(say(label), once(action))];
  if (!owner) return bar(html("span", {}, say("Nobody has this case yet.")), "Take it", () => act("claim"));
  if (owner !== desk.name) {
    const takeOver = () => confirm(say("{} is working on this case. Take it from them?", owner)) && act("claim", { force: true });
    return bar(html("strong", {}, say("{} has this case.", owner)), "Take over", takeOver);
  }
  // It appears where "Take it" was, so it lets even a slow second click go by.
  const [words, release] = bar(html("span", {}, say("You have this case.")), "Release", () => act("release"));
  release.disabled = true;
  setTimeout(() => (release.disabled = false), SECOND_CLICK_MS);
  return [words, release];
}

function replyForm(id, send) {
  const text = drafted(html("textarea", { rows: 1, "aria-label": say("Reply to the customer"), placeholder: say("Reply to the customer") }), id, "reply");
  const problem = html("p.problem", { role: "alert" });
  const expects = html("input", { type: "checkbox" });
  let draft = null;
  let unchecked = false;

  /** Sets the box until the colleague does. Under an offer, a question mark also keeps the answer for staff. */
  function suit(isExpected, hasOffer) {
    expects.defaultChecked = isExpected;
    unchecked = hasOffer ? null : false;
  }

  async function onsubmit(event) {
    event.preventDefault();
    const typed = text.value;
    if (!typed.trim()) return;
    // The same words keep their id until they are through, so a second try can't say them twice.
    if (draft?.text !== typed.trim()) draft = { text: typed.trim(), message_id: newId(), expects_answer: expects.checked || unchecked };
    fill(problem);
    try {
      await send(draft);
      if (text.value.startsWith(typed)) text.value = text.value.slice(typed.length);
      text.keep();
      draft = null;
      askForRefresh(text);
    } catch (failure) {
      fill(problem, failure.message);
    }
  }

  submitOnEnter(text);
  const element = html("form", { onsubmit }, problem, html("div.composer", {}, text, html("button", {}, say("Send"))),
    html("label.check", {}, expects, say("Their next message is for staff")));
  return { element, suit, hasDraft: () => Boolean(text.value) };
}
