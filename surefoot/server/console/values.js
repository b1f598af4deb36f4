// Showing data: times, names with their values, and states.

import { html } from "./dom.js";
import { locale, say } from "./words.js";

const STATUSES = {
  init: ["New", "plain"],
  running: ["Running", "plain"],
  need_user_input: ["Waits for the customer", "plain"],
  done: ["Done", "good"],
  error: ["Error", "bad"],
  escalated: ["With staff", "warn"],
};

export const OUTCOMES = {
  written: ["Carried out", "good"],
  answered: ["Answered", "good"],
  refused: ["Refused", "bad"],
  declined: ["Called off by the customer", "plain"],
  rejected: ["Rejected by staff", "bad"],
  expired: ["Expired", "plain"],
  not_covered: ["Not covered", "warn"],
  handed_back: ["Handed back", "plain"],
  abandoned: ["Gave up waiting", "bad"],
  error: ["Error", "bad"],
  no_request: ["No request", "plain"],
  with_staff: ["With staff", "warn"],
  with_customer: ["Waits for the customer", "plain"],
};

const UNITS = [["day", 86_400], ["hour", 3600], ["minute", 60], ["second", 1]];

export function duration(seconds) {
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? UNITS.at(-1);
  return (seconds / size).toLocaleString(locale, { style: "unit", unit, maximumFractionDigits: size > 60 ? 1 : 0 });
}

/** How long ago, to the minute. */
export function age(iso) {
  const seconds = (Date.now() - new Date(iso)) / 1000;
  return html("time.age", { datetime: iso, title: new Date(iso).toLocaleString(locale) }, seconds < 60 ? say("just now") : duration(seconds));
}

export function time(iso) {
  const at = new Date(iso);
  const isToday = at.toDateString() === new Date().toDateString();
  const shown = at.toLocaleString(locale, { timeStyle: "short", dateStyle: isToday ? undefined : "medium" });
  return html("time", { datetime: iso, title: at.toLocaleString(locale) }, shown);
}

export function json(value) {
  const line = JSON.stringify(value);
  if (line.length <= 60 || typeof value === "string") return html("code", {}, line);
  return html("pre", { tabindex: 0 }, JSON.stringify(value, null, 2));
}

/** A description list of `[name, content]` pairs. A pair with no content is left out. */
export function facts(pairs) {
  const rows = pairs.filter(([, content]) => content || content === 0);
  return html("dl.facts", {}, rows.map(([name, content]) => [html("dt", {}, name), html("dd", {}, content)]));
}

/** Links to a customer's files, each beside the site that it leads to. Only the web's are links. */
export function attachments(files = []) {
  const link = ({ url, name }) => {
    const target = URL.parse(url);
    if (!/^https?:$/.test(target?.protocol)) return name || url;
    return [html("a", { href: target, target: "_blank", rel: "noopener noreferrer" }, html("bdi", {}, name || target.pathname)), " ", html("span.muted", {}, target.host)];
  };
  return files.length > 0 && html("ul.attachments", {}, files.map((file) => html("li", {}, link(file))));
}

export const fields = (object) => facts(Object.entries(object).map(([name, value]) => [name, json(value)]));

export const badge = (text, tone = "plain") => html(`span.badge.${tone}`, {}, text);

export const outcomeBadge = (outcome) => badge(say(OUTCOMES[outcome][0]), OUTCOMES[outcome][1]);

export function statusBadge(status) {
  const [text, tone] = STATUSES[status] ?? [status];
  return badge(say(text), tone);
}

export const empty = (title, text) => html("div.empty", {}, html("h2", {}, say(title)), html("p", {}, say(text)));
