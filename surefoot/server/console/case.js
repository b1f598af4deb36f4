// One case: its brief, the decision that it asks for, and the conversation.

import { call, newId, staffPath } from "./api.js";
import { askForRefresh, button, fill, html, reconcile, submitOnEnter } from "./dom.js";
import { bubble, keepingEnd } from "./transcript.js";
import { badge, facts, fields, json, time } from "./values.js";
import { say } from "./words.js";

const KINDS = {
  review: {
    name: "Review",
    tone: "warn",
    advice: "Approval covers these arguments only. The rules run again before the write.",
    answers: [
      { label: "Approve", route: "review", verdict: { approve: true }, recorded: "Approved.", look: "primary" },
      { label: "Reject", route: "review", verdict: { approve: false }, recorded: "Rejected." },
    ],
  },
  unknown_outcome: {
    name: "Unknown outcome",
    tone: "bad",
    advice: "This write may or may not have taken place. Look in the backend before you answer.",
    answers: [
      { label: "It happened", route: "settle", verdict: { happened: true }, recorded: "Recorded as done." },
      { label: "It did not happen", route: "settle", verdict: { happened: false }, recorded: "Recorded as not done." },
    ],
  },
  handoff: {
    name: "Handoff",
    tone: "plain",
    advice: "The assistant stays silent until you hand the conversation back.",
    answers: [{ label: "Hand back", route: "hand-back", recorded: "Handed back.", look: "primary" }],
  },
};

export const kindBadge = (kind) => badge(say(KINDS[kind].name), KINDS[kind].tone);

export function caseView(pending) {
  const post = (route, body) => call(staffPath(pending.session_id, route), body);
  const kind = KINDS[pending.kind];
  const transcript = html("div.transcript", { role: "log", tabindex: 0, "aria-label": say("Conversation") });
  const outcome = html("div.notice", { role: "status", tabindex: -1 });
  const problem = html("p.problem", { role: "alert" });
  const decision = html("fieldset.decision", {},
    html("p.muted", {}, say(kind.advice)),
    html("div.actions", {}, kind.answers.map((answer) => button(say(answer.label), () => decide(answer), answer.look))));
  const messages = new Map();

  async function decide({ route, verdict, recorded }) {
    decision.disabled = true;
    fill(problem);
    try {
      const turn = await post(route, verdict ? { pending_id: pending.id, ...verdict } : {});
      decision.remove();
      askForRefresh(outcome);
      // Approval is no promise: a rule may still refuse, so show what came of it.
      fill(outcome, html("strong", {}, say(recorded)), turn.text && html("p.text", {}, say("The customer was told: {}", turn.text))).focus();
    } catch (failure) {
      fill(problem, failure.message);
      decision.disabled = false;
    }
  }

  function close() {
    if (decision.disabled || !decision.parentNode) return;
    decision.remove();
    fill(outcome, say("This case no longer waits: it was answered, withdrawn or has expired."));
  }

  let isForgotten = false;
  async function refresh() {
    if (isForgotten) return;
    try {
      const after = [...messages.keys()].at(-1) ?? 0;
      for (const message of await call(staffPath(pending.session_id, `messages?after=${after}`))) messages.set(message.id, message);
      keepingEnd(transcript, () => reconcile(transcript, [...messages.values()], ({ id }) => id, bubble));
    } catch (failure) {
      // An unsettled write outlives its session, and must still be settled.
      if (failure.status !== 404) throw failure;
      isForgotten = true;
      fill(transcript, html("p.muted", {}, say("This conversation has been deleted.")));
    }
  }

  const element = html("div.case", {},
    html("a.back", { href: "#inbox" }, `← ${say("Inbox")}`),
    html("section.card", {},
      html("div.heading", {}, kindBadge(pending.kind),
        html("a", { href: `#sessions=${encodeURIComponent(pending.session_id)}` }, say("Open the timeline"))),
      html("h2.text", { tabindex: -1 }, pending.summary || say(kind.name)),
      brief(pending), pending.tool && exactCall(pending), decision, problem, outcome),
    html("section.card.talk", {}, html("h3", {}, say("Conversation")), transcript, replyForm(post, refresh)));
  return { element, refresh, close };
}

function brief({ brief, expires_at }) {
  const list = (items) => items?.length > 0 && html("ul", {}, items.map((item) => html("li", {}, item)));
  return facts([
    [say("Customer"), brief?.user_id],
    [say("Asked"), brief?.asked && html("span.text", {}, brief.asked)],
    [say("Reason"), brief && html("code", {}, brief.reasons.join(", "))],
    [say("Done so far"), list(brief?.done)],
    [say("Failed"), list(brief?.failed)],
    [say("Idempotency key"), brief?.idempotency_key && html("code", {}, brief.idempotency_key)],
    [say("Expires"), expires_at && time(expires_at)],
  ]);
}

function exactCall({ tool, args, quote }) {
  return html("div.call", {},
    html("h3", {}, say("Exact call"), " ", html("code", {}, tool)), fields(args),
    quote !== null && [html("h3", {}, say("Quote")), json(quote)]);
}

function replyForm(post, refresh) {
  const text = html("textarea", { rows: 1, "aria-label": say("Reply to the customer"), placeholder: say("Reply to the customer") });
  const problem = html("p.problem", { role: "alert" });
  let draft = null;

  async function onsubmit(event) {
    event.preventDefault();
    const typed = text.value;
    if (!typed.trim()) return;
    // The same words keep their id until they are through, so a second try can't say them twice.
    if (draft?.text !== typed.trim()) draft = { text: typed.trim(), message_id: newId() };
    fill(problem);
    try {
      await post("reply", draft);
      if (text.value.startsWith(typed)) text.value = text.value.slice(typed.length);
      draft = null;
      await refresh();
    } catch (failure) {
      fill(problem, failure.message);
    }
  }

  submitOnEnter(text);
  return html("form", { onsubmit }, problem, html("div.composer", {}, text, html("button", {}, say("Send"))));
}
