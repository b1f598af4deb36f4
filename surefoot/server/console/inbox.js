// What waits for staff: the list, beside the case that is open.

import { call } from "./api.js";
import { caseView, kindBadge } from "./case.js";
import { fill, html, reconcile, tell } from "./dom.js";
import { empty } from "./values.js";
import { say } from "./words.js";

const PAGE = 200;
// Opened cases outlive the view, and so does a reply that is half written in one.
const opened = new Map();

export function inbox() {
  const count = html("p.muted", { role: "status" }, say("Loading…"));
  const list = html("ul.cases");
  const pane = html("div.pane");
  const element = html("div.inbox", {},
    html("section.queue", {}, html("div.heading", {}, html("h1", {}, say("Inbox")), count), list), pane);
  let waiting = null;
  let selected;

  function draw() {
    if (!waiting) return;
    tell(count, say("{} waiting", waiting.length < PAGE ? waiting.length : `${PAGE}+`));
    reconcile(list, waiting, ({ id }) => id, row);
    for (const { dataset, firstChild } of list.children) firstChild.ariaCurrent = dataset.key === selected ? "true" : null;

    const pending = waiting.find(({ id }) => id === selected);
    if (pending && !opened.has(selected)) opened.set(selected, caseView(pending));
    const open = opened.get(selected);
    element.classList.toggle("has-case", Boolean(open));
    if (!open) return fill(pane, waiting.length
      ? empty("Choose a case", "The oldest is first.")
      : empty("Nothing is waiting", "Reviews and handoffs appear here as they arrive."));
    if (!pending) open.close();
    if (pane.firstChild !== open.element) fill(pane, open.element).querySelector("h2").focus();
  }

  function select(id) {
    selected = id;
    draw();
  }

  async function refresh() {
    waiting = await call(`staff/inbox?limit=${PAGE}`);
    for (const id of opened.keys()) {
      if (id !== selected && !waiting.some((pending) => pending.id === id)) opened.delete(id);
    }
    draw();
    await opened.get(selected)?.refresh();
  }

  return { element, title: say("Inbox"), select, refresh };
}

function row(pending) {
  return html("li", {}, html("a", { href: `#inbox=${encodeURIComponent(pending.id)}` },
    html("span.heading", {}, html("strong", {}, pending.brief?.user_id ?? pending.session_id), kindBadge(pending.kind)),
    html("span.summary", {}, pending.summary)));
}
