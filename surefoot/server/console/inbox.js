// What waits for staff: the list, beside the case that is open.

import { address, link, query } from "./address.js";
import { call } from "./api.js";
import { approvals } from "./brief.js";
import { caseView } from "./case.js";
import { desk } from "./desk.js";
import { fill, html, reconcile, redraw, tell } from "./dom.js";
import { choiceFilter, filterBar, showPages, textFilter } from "./filters.js";
import { KINDS, kindBadge } from "./kinds.js";
import { age, badge, empty, time } from "./values.js";
import { locale, say } from "./words.js";

const PAGE = 50;
// Opened cases outlive the view, and so does a reply that is half written in one.
const opened = new Map();

export function inbox() {
  let overview = { queues: [], owners: [] };
  let waiting = null;
  let shownFor;
  const named = (names) => names.map((name) => [name, name]);
  const bar = filterBar(
    textFilter("search", "Search cases"),
    choiceFilter("queue", "Queue", "All queues", () => [["", say("No queue")], ...named(overview.queues)]),
    choiceFilter("kind", "Kind", "All kinds", () => Object.entries(KINDS).map(([kind, { name }]) => [kind, say(name)])),
    choiceFilter("owner", "Owner", "Anyone's", () =>
      [[desk.name, say("Mine")], ["", say("Unclaimed")], ...named(overview.owners.filter((name) => name !== desk.name))]));
  const count = html("p.muted", { role: "status" }, say("Loading…"));
  const list = html("ul.cases");
  const pages = html("div.pages");
  const pane = html("div.pane");
  const element = html("div.inbox", {},
    html("section.queue", {}, html("div.heading", {}, html("h1", {}, say("Inbox")), count), bar, list, pages), pane);

  /** The last id of each page before this one, so that Previous knows its way. */
  const trail = () => address().filters.after?.split(",") ?? [];

  function draw() {
    const { id, filters } = address();
    bar.sync();
    if (id && !opened.has(id)) opened.set(id, caseView(id));
    const open = opened.get(id);
    element.classList.toggle("has-case", Boolean(open));
    if (open && pane.firstChild !== open.element) open.showIn(pane);
    if (!waiting) return;

    const page = waiting.slice(0, PAGE);
    tell(count, say("{} waiting", overview.count.toLocaleString(locale)));
    reconcile(list, page, (pending) => pending.id, () => html("li", {}, html("a")));
    page.forEach((pending, at) => {
      const row = list.children[at].firstChild;
      Object.assign(row, { href: link("inbox", pending.id, filters), ariaCurrent: pending.id === id ? "true" : null });
      row.classList.toggle("unread", pending.unread);
      redraw(row, [pending, age(pending.opened_at).textContent], () => caseRow(pending));
    });
    const after = (ids) => ({ after: ids.join(",") || null });
    showPages(pages, trail().length > 0 && after(trail().slice(0, -1)), waiting.length > PAGE && after([...trail(), page.at(-1).id]));
    element.classList.toggle("is-empty", !page.length);
    if (open) return;
    if (page.length) fill(pane, empty("Choose a case", "The oldest is first."));
    else if (query(filters)) fill(pane, empty("No case fits", "Try fewer filters, or other words."));
    else fill(pane, empty("Nothing is waiting", "Reviews and handoffs appear here as they arrive."));
  }

  async function refreshList() {
    const wanted = () => query({ ...address().filters, after: trail().at(-1), limit: PAGE + 1, language: locale });
    const asked = wanted();
    const found = await Promise.all([call(`staff/inbox?${asked}`), call(`console/staff/inbox?${asked}`)]);
    if (asked !== wanted()) return;
    [waiting, overview] = found;
    for (const [id, view] of opened) if (id !== address().id && !view.hasDraft()) opened.delete(id);
    draw();
    if (shownFor !== (shownFor = asked)) list.scrollTop = 0;
  }

  const refresh = () => Promise.all([refreshList(), opened.get(address().id)?.refresh()]);
  return { element, title: say("Inbox"), update: draw, refresh };
}

function caseRow(pending) {
  const { brief, latest } = pending;
  return [
    html("span.heading", {},
      html("strong", {}, pending.unread && html("span.dot", { role: "img", "aria-label": say("Unread") }), brief?.user_id ?? pending.session_id),
      age(pending.opened_at)),
    html("span.summary", {}, pending.summary),
    latest && html("span.heading.last", {}, html("span", {}, `${latest.by ?? say("Customer")}: `, html("bdi", {}, latest.text)), time(latest.at)),
    html("span.badges", {}, kindBadge(pending.kind), brief?.approvals > 1 && badge(approvals(brief), "warn"), pending.queue && badge(pending.queue), pending.owner && badge(pending.owner, "good")),
  ];
}
