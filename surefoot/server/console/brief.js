// What a colleague reads of a case, and of its customer.

import { address, link } from "./address.js";
import { slotLabel } from "./desk.js";
import { html } from "./dom.js";
import { kindBadge } from "./kinds.js";
import { age, attachments, badge, facts, json, time } from "./values.js";
import { languageName, say } from "./words.js";
import { signatures, stateBadge } from "./writes.js";

const list = (items) => items?.length > 0 && html("ul", {}, items.map((item) => html("li", {}, item)));

/** Data as a reader would have it: names as words, and values with no quotes or brackets. */
export function inWords(value, tool) {
  if (typeof value === "boolean") return say(value ? "Yes" : "No");
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return list(value.map((item) => inWords(item, tool)));
  return facts(Object.entries(value).map(([name, inner]) => [slotLabel(tool, name), inWords(inner, tool)]));
}

export const approvals = ({ approved_by, approvals }) => say("{} of {}", approved_by.length, approvals);

export function brief({ case: pending, why, ending }) {
  const { brief, expires_at } = pending;
  return [
    html("div.heading", {}, html("span.badges", {}, kindBadge(pending.kind), pending.queue && badge(pending.queue), ending && badge(say("Closed"))),
      brief && html("a", { href: link("sessions", pending.session_id) }, say("Open the timeline"))),
    html("h2.text", {}, pending.summary),
    html("div.why", {}, why.map((sentence) => html("p.text", {}, sentence))),
    brief?.repeat && html("p.problem", {}, say("This is a repeat. The customer was told: {}", brief.repeat)),
    facts([
      [say("Customer"), brief?.user_id],
      [say("Language"), brief?.language && languageName(brief.language)],
      [say("Asked"), brief?.asked && brief.asked !== pending.summary && html("span.text", { dir: "auto" }, brief.asked)],
      [say("Attached"), attachments(brief?.attachments)],
      [say("Opened"), [time(pending.opened_at), !ending && [" · ", age(pending.opened_at)]]],
      [say("Approvals"), !ending && brief?.approvals > 1 && [approvals(brief), ...brief.approved_by].join(" · ")],
      [say("Idempotency key"), pending.kind === "unknown_outcome" && brief?.idempotency_key && html("code", {}, brief.idempotency_key)],
      [say("Expires"), !ending && expires_at && time(expires_at)],
    ]),
    pending.tool && html("div.call", {}, inWords(pending.args, pending.tool), pending.quote !== null && [html("h3", {}, say("Quote")), inWords(pending.quote)]),
    technical(pending),
  ];
}

/** Codes and raw errors, folded away. */
function technical({ tool, args, brief }) {
  return html("details.technical", {}, html("summary", {}, say("For engineers")), facts([
    [say("Exact call"), tool && [html("code", {}, tool), " ", json(args)]],
    [say("Reason"), brief && html("code", {}, brief.reasons.join(", "))],
    [say("Failed"), list(brief?.failed)],
  ]));
}

export function record({ lookups, writes, other_cases }) {
  const part = (title, rows) => [html("h3", {}, say(title)), rows.length ? html("ul.entries", {}, rows) : html("p.muted", {}, say("None."))];
  return html("section.card", {},
    lookups.length > 0 && part("What the assistant looked up", lookups.map((read) => html("li.lookup", {},
      html("span.summary", {}, read.summary), read.is_found ? html("span.muted", {}, time(read.at)) : badge(say("No result"), "warn"),
      read.is_found && html("div.call", {}, inWords(read.result))))),
    part("This customer's recent writes", writes.map((write) => html("li", {},
      html("span.summary", {}, write.summary), stateBadge(write.state), html("span.muted", {}, time(write.at), signatures(write).map((text) => ` · ${text}`))))),
    part("Their other open cases", other_cases.map((other) => html("li", {},
      html("a.summary", { href: link("inbox", other.id, address().filters) }, other.summary), kindBadge(other.kind), html("span.muted", {}, time(other.opened_at))))));
}
