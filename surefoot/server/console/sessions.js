// Finding a session.

import { link } from "./address.js";
import { desk, spaced } from "./desk.js";
import { html } from "./dom.js";
import { choiceFilter, dayStart, filterBar, textFilter } from "./filters.js";
import { FAILURES } from "./step.js";
import { tablePage } from "./table.js";
import { OUTCOMES, badge, outcomeBadge, time } from "./values.js";
import { say } from "./words.js";

export function sessions() {
  const dated = (name, label) => html("label.date", {}, say(label), textFilter(name, label, "date"));
  return tablePage({
    name: "sessions",
    title: "Sessions",
    bar: filterBar(
      textFilter("search", "Search messages, customers and ids"),
      choiceFilter("outcome", "Outcome", "Any outcome", () => Object.entries(OUTCOMES).map(([outcome, [text]]) => [outcome, say(text)])),
      choiceFilter("tool", "Tool", "Any tool", () => Object.entries(desk.tools)),
      choiceFilter("failure", "Failure", "Failed or not", () => Object.entries(FAILURES).map(([kind, text]) => [kind, say(text)])),
      textFilter("reason", "Reason code or rule"), html("div.dates", {}, dated("from", "From"), dated("to", "To"))),
    columns: ["First message", "Outcome", "Customer", "Updated"],
    ask: ({ from, to, since, ...rest }) => ({ ...rest, since: since ?? (from && dayStart(from)), until: to && dayStart(to, 1) }),
    cells: ({ id, user_id, first_message, outcome, reason, failures, times, updated_at }) => [
      html("a", { href: link("sessions", id) }, html("span.summary", {}, first_message || "…"), html("code", {}, id)),
      html("span.badges", {}, outcomeBadge(outcome), failures.map((kind) => badge(say(FAILURES[kind]), "bad")),
        reason && !failures.includes(reason) && html("span.muted", {}, spaced(reason)), times > 1 && badge(say("Counted {} times", times))), user_id, time(updated_at),
    ],
    none: ["No sessions", "A session appears here with its first message."],
  });
}
