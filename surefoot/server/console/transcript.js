// One line of a transcript, as the customer and staff both see it.

import { inWords } from "./brief.js";
import { html } from "./dom.js";
import { ended } from "./kinds.js";
import { rich } from "./rich.js";
import { attachments, facts, time } from "./values.js";
import { say } from "./words.js";

const SPEAKERS = { customer: "Customer", agent: "Assistant", staff: "Support team" };
const BUTTONS = { confirm: "Confirm", decline: "Decline" };

/** A message in a few words. */
export function gist({ action, body, by, button, text }) {
  return action ? ended(action, by) : button ? body || say(BUTTONS[button]) : text;
}

export function bubble(message, customer = SPEAKERS.customer) {
  if (message.action) return decision(message);
  const speaker = message.role === "customer" ? customer : SPEAKERS[message.role];
  return html(`article.message.${message.role}`, {},
    html("header", {}, message.by ?? say(speaker), message.at && time(message.at)),
    gist(message) && html(message.button ? "div.text.pressed" : "div.text", { dir: "auto" },
      message.role === "customer" ? gist(message) : rich(message.text, message.pending?.kind === "confirm" ? message.pending.summary : null)),
    attachments(message.attachments),
    message.receipts?.map(receipt));
}

function decision(message) {
  return html("article.decided", {}, html("p", {}, html("strong", {}, gist(message)), " · ", time(message.at)),
    message.text && html("p.text", { dir: "auto" }, html("q", {}, message.text)), message.args && inWords(message.args));
}

function receipt({ id, summary, title, details }) {
  return html("div.receipt", { dir: "auto", "data-id": id }, html("strong", { "data-caption": "receipt" }, say("Done")),
    html("p", {}, title || summary), facts(details));
}

/** Runs `change`, and keeps the newest line in view unless the reader has scrolled up. */
export function keepingEnd(scroller, change) {
  const wasAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 80;
  change();
  if (wasAtEnd) scroller.scrollTop = scroller.scrollHeight;
}
