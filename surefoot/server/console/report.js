// A manager's figures.

import { address, link, query } from "./address.js";
import { call, saveAs } from "./api.js";
import { desk, slotLabel, spaced, toolLabel } from "./desk.js";
import { button, fill, html, redraw } from "./dom.js";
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

const DECISIONS = {
  approved: "Approved", changed: "Other terms", rejected: "Rejected", happened: "It happened", did_not_happen: "It did not happen", handed_back: "Handed back",
};
const REVIEWED = { write: "A write", reply: "A reply", condition: "A condition" };

const number = (value) => value.toLocaleString(locale);

export function report() {
  const problem = html("p.problem", { role: "alert" });
  const save = () => saveAs(`staff/report.csv?${query({ since })}`, "report.csv").then(() => fill(problem), (failure) => fill(problem, failure.message));
  const bar = filterBar(choiceFilter("days", "Period", "All time", () => PERIODS.map(([days, text]) => [days, say(text)])), button(say("Export CSV"), save));
  const body = html("div.figures", {}, html("p.muted", {}, say("Loading…")));
  /** The moment from which the figures on show were counted. Their links carry it. */
  let since;

  async function refresh() {
    const { days } = address().filters;
    const start = days && new Date(Date.now() - days * DAY_MS).toJSON();
    const found = await call(`staff/report?${query({ since: start })}`);
    if (days === address().filters.days) redraw(body, found, () => figures(found, (since = start)));
  }

  const element = html("div.report", {}, html("div.heading", {}, html("h1", {}, say("Report")), bar), problem, body);
  return { element, title: say("Report"), update: bar.sync, refresh, refreshMs: REFRESH_MS };
}

function figures(found, since) {
  const isEmpty = !found.sessions && ["waits", "writes", "refusals", "not_covered"].every((name) => !Object.keys(found[name]).length);
  if (isEmpty) return empty("No sessions", "A session appears here with its first message.");
  const toSessions = (figure, ...label) => link("sessions", null, { figure, since, label: label.join(" · ") });
  const toWrites = (tool, state) => link("writes", null, { tool, state, since, label: toolLabel(tool) });
  const share = (count) => found.sessions > 0 && (count / found.sessions).toLocaleString(locale, { style: "percent" });
  const tile = (title, value, note, figure) => html("div.card.tile", {}, html("dt", {}, say(title)),
    html("dd", {}, html("strong", {}, figure ? html("a", { href: toSessions(figure, say(title)) }, value) : value), note && html("span.muted", {}, note)));
  const card = (title, content, kind = "half") => html(`section.card.${kind}`, {}, html("h2", {}, say(title)), content || html("p.muted", {}, say("None.")));
  const counted = (title, figure, tone, label = spaced) => card(title, bars(Object.entries(found[figure]).map(([name, count]) =>
    ({ label: label(name), href: toSessions(`${figure}:${name}`, say(title), label(name)), parts: [[count, tone ?? OUTCOMES[name][1]]] }))));
  const series = SERIES.map(([, text, tone]) => [say(text), tone]);
  const states = [...new Set(Object.values(found.writes).flatMap(Object.keys))];

  return [
    html("dl.tiles", {},
      tile("Sessions", number(found.sessions), null, "sessions"),
      SERIES.map(([name, text]) => tile(text, number(found[name]), share(found[name]), name)),
      tile("Gave up waiting", number(found.abandoned), null, "abandoned"),
      tile("Model cost", cost(found.cost), say("{} tokens", number(found.tokens)))),
    card("Sessions by day (UTC)", found.days.length > 0 && [columns(everyDay(found.days, toSessions), series), legend(series)], "whole"),
    counted("How each session's last request ended", "outcomes", null, (outcome) => say(OUTCOMES[outcome][0])),
    card("Decisions by colleague", decisions(found.decisions, toSessions)),
    card("Writes by tool", states.length > 0 && [
      bars(Object.entries(found.writes).map(([tool, counts]) => ({
        label: toolLabel(tool),
        href: toWrites(tool),
        parts: Object.entries(counts).map(([state, count]) => [count, WRITE_STATES[state][1], say(WRITE_STATES[state][0])]),
      }))),
      legend(states.map((state) => [say(WRITE_STATES[state][0]), WRITE_STATES[state][1]]))]),
    card("Sums paid", grid(null, found.paid.map(({ tool, argument, currency, total }) =>
      [`${toolLabel(tool)} · ${slotLabel(tool, argument)}`, linked(toWrites(tool, "done"), `${sum(total)} ${currency}`.trim())]))),
    counted("Handoffs by reason", "handoffs", "warn", (code) => desk.handoffs[code] ?? spaced(code)),
    counted("Reviews by reason", "reviews", "warn"),
    counted("Refusals by reason", "refusals", "bad"),
    counted("What the reviewer objected to", "objections", "bad", (kind) => say(REVIEWED[kind] ?? kind)),
    counted("Requests that nothing covers", "not_covered", "plain", String),
    counted("Questions that no article answers", "no_article", "plain", String),
    card("Waiting for staff", waits(found.waits, toSessions), "whole"),
  ];
}

const linked = (href, text) => html("a", { href }, text);

/** Given as text, a sum keeps all its digits. */
const sum = (total) => new Intl.NumberFormat(locale, { minimumFractionDigits: total.includes(".") ? 2 : 0, maximumFractionDigits: 20 }).format(total);

/** A table whose rows each start with their heading. */
function grid(headings, rows, kind = "plain") {
  return rows.length > 0 && html("div.scrolls", {}, html(`table.waits.${kind}`, {},
    headings && html("thead", {}, html("tr", {}, html("td"), headings.map((heading) => html("th", {}, heading)))),
    html("tbody", {}, rows.map(([title, ...cells]) => html("tr", {}, html("th", {}, title), cells.map((cell) => html("td", {}, cell || "–")))))));
}

function decisions(byName, toSessions) {
  const made = Object.keys(DECISIONS).filter((action) => Object.values(byName).some((counts) => counts[action]));
  return grid(made.map((action) => say(DECISIONS[action])), Object.entries(byName).map(([by, counts]) => [by, ...made.map((action) =>
    counts[action] && linked(toSessions(`decisions:${by}:${action}`, by, say(DECISIONS[action])), number(counts[action])))]), "named");
}

/** The days from the first to the last, with those on which no session began. */
function everyDay(days, toSessions) {
  const known = new Map(days.map((day) => [Date.parse(day.day), day]));
  const [first, last] = [days[0], days.at(-1)].map(({ day }) => Date.parse(day));
  return Array.from({ length: (last - first) / DAY_MS + 1 }, (_, at) => first + at * DAY_MS).map((start) => {
    const label = new Date(start).toLocaleDateString(locale, { month: "short", day: "numeric", timeZone: "UTC" });
    const day = known.get(start);
    return { label, href: day && toSessions(`days:${day.day}`, label), counts: SERIES.map(([name]) => day?.[name] ?? 0) };
  });
}

function waits(byKind, toSessions) {
  const kinds = Object.keys(byKind);
  const count = (value, kind, name, title) => linked(name === "open" ? link("inbox", null, { kind }) : toSessions(`waits:${kind}:${name}`, say(KINDS[kind].name), say(title)), number(value));
  const rows = [
    ["Closed", "closed", count], ["Median wait", "median"], ["9 in 10 within", "p90"], ["Longest wait", "longest"],
    ["Gave up waiting", "abandoned", count], ["Open now", "open", count], ["Oldest open", "oldest_open"],
  ];
  return kinds.length > 0 && grid(kinds.map((kind) => say(KINDS[kind].name)), rows.map(([title, name, show = duration]) =>
    [say(title), ...kinds.map((kind) => byKind[kind][name] !== null && show(byKind[kind][name], kind, name, title))]));
}
