// The latest sessions.

import { call } from "./api.js";
import { askForRefresh, fill, html, reconcile } from "./dom.js";
import { empty, statusBadge, time } from "./values.js";
import { say } from "./words.js";

const PAGE = 100;

export function sessions() {
  const rows = html("tbody");
  const note = html("div", {}, html("p.muted", {}, say("Loading…")));
  const customer = html("input", { type: "search", maxlength: 200, "aria-label": say("Customer id"), placeholder: say("Customer id") });
  customer.addEventListener("input", () => askForRefresh(customer));
  const columns = ["Session", "Customer", "Status", "Steps", "Updated"];
  const table = html("table.card", { hidden: "" }, html("thead", {}, html("tr", {}, columns.map((name) => html("th", {}, say(name))))), rows);

  async function refresh() {
    const user = customer.value.trim();
    const found = await call(`staff/sessions?limit=${PAGE}${user && `&user_id=${encodeURIComponent(user)}`}`);
    if (user !== customer.value.trim()) return;
    reconcile(rows, found, (session) => JSON.stringify(session), row);
    table.hidden = !found.length;
    fill(note,
      !found.length && empty("No sessions", user ? "No session has exactly this customer id." : "A session appears here with its first message."),
      found.length === PAGE && html("p.muted", {}, say("These are the latest {}. Search by customer for older ones.", PAGE)));
  }

  const element = html("div.sessions", {}, html("div.heading", {}, html("h1", {}, say("Sessions")), customer), table, note);
  return { element, title: say("Sessions"), refresh };
}

function row({ id, user_id, status, steps, updated_at }) {
  const link = html("a", { href: `#sessions=${encodeURIComponent(id)}` }, html("code", {}, id));
  return html("tr", {}, [link, user_id, statusBadge(status), steps, time(updated_at)].map((cell) => html("td", {}, cell)));
}
