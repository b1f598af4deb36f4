// What a colleague reads of a case, and of its customer.

import { address, link } from "./address.js";
import { html } from "./dom.js";
import { kindBadge } from "./kinds.js";
import { age, attachments, badge, facts, fields, json, time } from "./values.js";
import { languageName, say } from "./words.js";
import { signatures, stateBadge } from "./writes.js";

const list = (items) => items?.length > 0 && html("ul", {}, items.map((item) => html("li", {}, item)));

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
      [say("Asked"), brief?.asked && html("span.text", { dir: "auto" }, brief.asked)],
      [say("Attached"), attachments(brief?.attachments)],
      [say("Reason"), brief && html("code", {}, brief.reasons.join(", "))],
      [say("Opened"), [time(pending.opened_at), !ending && [" · ", age(pending.opened_at)]]],
      [say("Approvals"), !ending && brief?.approvals > 1 && [say("{} of {}", brief.approved_by.length, brief.approvals), ...brief.approved_by].join(" · ")],
      [say("Failed"), list(brief?.failed)],
      [say("Idempotency key"), pending.kind === "unknown_outcome" && brief?.idempotency_key && html("code", {}, brief.idempotency_key)],
      [say("Expires"), !ending && expires_at && time(expires_at)],
    ]),
    pending.tool && exactCall(pending),
  ];
}

function exactCall({ tool, args, quote }) {
  return html("div.call", {},
    html("h3", {}, say("Exact call"), " ", html("code", {}, tool)), fields(args),
    quote !== null && [html("h3", {}, say("Quote")), json(quote)]);
}

export function record({ writes, other_cases }) {
  const part = (title, rows) => [html("h3", {}, say(title)), rows.length ? html("ul.entries", {}, rows) : html("p.muted", {}, say("None."))];
  return html("section.card", {},
    part("This customer's recent writes", writes.map((write) => html("li", {},
      html("span.summary", {}, write.summary), stateBadge(write.state), html("span.muted", {}, time(write.at), signatures(write).map((text) => ` · ${text}`))))),
    part("Their other open cases", other_cases.map((other) => html("li", {},
      html("a.summary", { href: link("inbox", other.id, address().filters) }, other.summary), kindBadge(other.kind), html("span.muted", {}, time(other.opened_at))))));
}
