// The customer's two dialogs: earlier conversations, and the warning before a new one.

import { call } from "./api.js";
import { button, fill, html } from "./dom.js";
import { badge, time } from "./values.js";
import { say } from "./words.js";

const PAGE = 30;

function show(dialog, title, ...content) {
  dialog.ariaLabel = say(title);
  fill(dialog, html("h2", {}, say(title)), content).showModal();
}

const closing = (dialog, label, act, kind) => button(label, () => {
  dialog.close();
  act?.();
}, kind);

export function showEarlier(dialog, current, open) {
  const list = html("ul.earlier");
  const note = html("p.muted", { role: "status" }, say("Loading…"));
  const more = button(say("Show more"), load);
  const row = ({ id, first_message, updated_at, waits_for_staff }) => html("li", { "aria-current": id === current && "true" },
    closing(dialog, [html("span.first", {}, first_message || "…"), html("span.muted", {}, time(updated_at), waits_for_staff && badge(say("With the support team"), "warn"))], () => open(id)));

  async function load() {
    more.hidden = true;
    try {
      const found = await call(`sessions?limit=${PAGE + 1}&offset=${list.children.length}`);
      list.append(...found.slice(0, PAGE).map(row));
      more.hidden = found.length <= PAGE;
      fill(note, !list.children.length && say("You have no conversations yet."));
    } catch (failure) {
      fill(note, failure.message);
    }
  }

  show(dialog, "Your conversations", list, note, html("div.actions", {}, more, closing(dialog, say("Close"))));
  load();
}

export function warnOfCases(dialog, cases, restart) {
  show(dialog, "Our team is still working on this conversation",
    html("ul", {}, cases.map(({ summary }) => summary && html("li", {}, summary))),
    html("p", {}, say("Their answer will come here, and not to a new conversation. You can come back under History.")),
    html("div.actions", {}, closing(dialog, say("Stay here"), null, "primary"), closing(dialog, say("Start a new one"), restart)));
}
