// A manager's figures.

import { address, link, query } from "./address.js";
import { call } from "./api.js";
import { toolLabel } from "./desk.js";
import { html, redraw } from "./dom.js";
import { choiceFilter, filterBar } from "./filters.js";
import { KINDS } from "./kinds.js";
import { bars, columns, legend } from "./plots.js";
import { cost } from "./step.js";
import { OUTCOMES, duration, empty } from "./values.js";
import { locale, say } from "./words.js";
import { WRITE_STATES } from "./writes.js";

const DAY_MS = 86_400_000;
const REFRESH_MS = 30_000;
const PERIODS = [["1", "Last 24 hours"], ["7", "Last 7 days"], ["30", "Last 30 days"]];
const SERIES = [["finished_alone", "Finished with no person", "good"], ["needed_staff", "Needed staff", "warn"], ["unfinished", "Unfinished", "plain"]];

const number = (value) => value.toLocaleString(locale);

export function report() {
  const bar = filterBar(choiceFilter("days", "Period", "All time", () => PERIODS.map(([days, text]) => [days, say(text)])));
  const body = html("div.figures", {}, html("p.muted", {}, say("Loading…")));

  async function refresh() {
    const { days } = address().filters;
    const since = days && new Date(Date.now() - days * DAY_MS);
    const found = await call(`staff/report?${query({ since: since?.toJSON() })}`);
    if (days === address().filters.days) redraw(body, found, () => figures(found, since?.toLocaleDateString("sv")));
  }

  const element = html("div.report", {}, html("div.heading", {}, html("h1", {}, say("Report")), bar), body);
  return { element, title: say("Report"), update: bar.sync, refresh, refreshMs: REFRESH_MS };
}

function figures(found, from) {
  if (!found.sessions && !Object.keys(found.waits).length) return empty("No sessions", "A session appears here with its first message.");
  const share = (count) => found.sessions > 0 && (count / found.sessions).toLocaleString(locale, { style: "percent" });
  const tile = (title, value, note) => html("div.card.tile", {}, html("dt", {}, say(title)), html("dd", {}, html("strong", {}, value), note && html("span.muted", {}, note)));
  const card = (title, content, kind = "half") => html(`section.card.${kind}`, {}, html("h2", {}, say(title)), content || html("p.muted", {}, say("None.")));
  const counted = (counts, filter, tone, label = (name) => html("code", {}, name)) => bars(Object.entries(counts).map(([name, count]) =>
    ({ label: label(name), href: filter && link("sessions", null, { [filter]: name, from }), parts: [[count, tone ?? OUTCOMES[name][1]]] })));
  const series = SERIES.map(([, text, tone]) => [say(text), tone]);
  const states = [...new Set(Object.values(found.writes).flatMap(Object.keys))];

  return [
    html("dl.tiles", {},
      tile("Sessions", number(found.sessions)),
      SERIES.map(([name, text]) => tile(text, number(found[name]), share(found[name]))),
      tile("Cost", cost(found.cost), say("{} tokens", number(found.tokens)))),
    card("Sessions by day (UTC)", found.days.length > 0 && [columns(everyDay(found.days), series), legend(series)], "whole"),
    card("How sessions ended", counted(found.outcomes, "outcome", null, (outcome) => say(OUTCOMES[outcome][0]))),
    card("Writes by tool", states.length > 0 && [
      bars(Object.entries(found.writes).map(([tool, counts]) => ({
        label: toolLabel(tool),
        href: link("sessions", null, { tool, from }),
        parts: Object.entries(counts).map(([state, count]) => [count, WRITE_STATES[state][1], say(WRITE_STATES[state][0])]),
      }))),
      legend(states.map((state) => [say(WRITE_STATES[state][0]), WRITE_STATES[state][1]]))]),
    card("Handoffs by reason", counted(found.handoffs, "reason", "warn")),
    card("Reviews by reason", counted(found.reviews, "reason", "warn")),
    card("Refusals by reason", counted(found.refusals, "reason", "bad")),
    card("Requests that nothing covers", counted(found.not_covered, null, "plain", String)),
    card("Waiting for staff", Object.keys(found.waits).length > 0 && waits(found.waits), "whole"),
  ];
}

/** The days from the first to the last, with those on which no session began. */
function everyDay(days) {
  const known = new Map(days.map((day) => [Date.parse(day.day), day]));
  const [first, last] = [days[0], days.at(-1)].map(({ day }) => Date.parse(day));
  return Array.from({ length: (last - first) / DAY_MS + 1 }, (_, at) => first + at * DAY_MS).map((start) => ({
    label: new Date(start).toLocaleDateString(locale, { month: "short", day: "numeric", timeZone: "UTC" }),
    counts: SERIES.map(([name]) => known.get(start)?.[name] ?? 0),
  }));
}

function waits(byKind) {
  const kinds = Object.keys(byKind);
  const rows = [["Closed", "closed", number], ["Median wait", "median"], ["9 in 10 within", "p90"], ["Longest wait", "longest"], ["Open now", "open", number], ["Oldest open", "oldest_open"]];
  return html("table.waits", {},
    html("thead", {}, html("tr", {}, html("td"), kinds.map((kind) => html("th", {}, say(KINDS[kind].name))))),
    html("tbody", {}, rows.map(([title, name, show = duration]) => html("tr", {}, html("th", {}, say(title)),
      kinds.map((kind) => html("td", {}, byKind[kind][name] === null ? "–" : show(byKind[kind][name])))))));
}
