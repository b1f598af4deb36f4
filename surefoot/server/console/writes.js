// The ledger: every write, with who approved or settled it.

import { link } from "./address.js";
import { desk } from "./desk.js";
import { html } from "./dom.js";
import { choiceFilter, dayStart, filterBar, textFilter } from "./filters.js";
import { tablePage } from "./table.js";
import { badge, time } from "./values.js";
import { locale, say } from "./words.js";

export const WRITE_STATES = {
  done: ["Done", "good"],
  failed: ["Not done", "plain"],
  started: ["Being sent", "warn"],
  accepted: ["Under way", "warn"],
  unknown: ["Unknown outcome", "bad"],
};

export const stateBadge = (state) => badge(say(WRITE_STATES[state][0]), WRITE_STATES[state][1]);

export function signatures({ approved_by, approved_at, settled_by, settled_at }) {
  return [
    approved_at && `${say("Approved by {}", approved_by.join(", "))}, ${time(approved_at).textContent}`,
    settled_at && `${say("Settled by {}", settled_by)}, ${time(settled_at).textContent}`,
  ].filter(Boolean);
}

export function writes() {
  return tablePage({
    name: "writes",
    title: "Writes",
    bar: filterBar(textFilter("search", "Search messages, customers and ids"),
      choiceFilter("tool", "Tool", "Any tool", () => Object.entries(desk.tools)),
      choiceFilter("state", "Status", "Any status", () => Object.entries(WRITE_STATES).map(([state, [text]]) => [state, say(text)])),
      html("label.date", {}, say("From"), textFilter("from", "From", "date"))),
    columns: ["Write", "Status", "Customer", "Time"],
    ask: ({ from, since, ...rest }) => ({ ...rest, since: since ?? (from && dayStart(from)), language: locale }),
    cells: (write) => [
      [html(write.session_id ? "a.summary" : "span.summary", { href: write.session_id && link("sessions", write.session_id) }, write.summary),
        signatures(write).map((text) => html("p.muted", {}, text))],
      stateBadge(write.state), write.user_id ?? say("Forgotten"), time(write.at),
    ],
    none: ["No writes", "Each change or payment appears here."],
  });
}
