// One line of a transcript, as the customer and staff both see it.

import { html } from "./dom.js";
import { facts, time } from "./values.js";
import { say } from "./words.js";

const SPEAKERS = { customer: "Customer", agent: "Assistant", staff: "Support team" };
const BUTTONS = { confirm: "Confirmed", decline: "Declined" };

export function bubble(message, customer = SPEAKERS.customer) {
  const speaker = message.role === "customer" ? customer : SPEAKERS[message.role];
  return html(`article.message.${message.role}`, {},
    html("header", {}, say(speaker), message.at && time(message.at)),
    html("p.text", { dir: "auto" }, message.button ? say(BUTTONS[message.button]) : message.text),
    message.receipts?.map(receipt));
}

function receipt({ id, tool, args }) {
  const plain = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const spaced = (name) => name.replaceAll("_", " ");
  return html("div.receipt", {},
    html("strong", {}, `${say("Receipt")} · ${spaced(tool)}`),
    facts(Object.entries(args).map(([name, value]) => [spaced(name), value !== null && plain(value)])),
    html("code", {}, id));
}

/** Runs `change`, and keeps the newest line in view unless the reader has scrolled up. */
export function keepingEnd(scroller, change) {
  const wasAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 80;
  change();
  if (wasAtEnd) scroller.scrollTop = scroller.scrollHeight;
}
