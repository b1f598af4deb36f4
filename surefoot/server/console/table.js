// A page that lists rows, under filters and with paging.

import { address, link, query } from "./address.js";
import { call } from "./api.js";
import { fill, html, reconcile, redraw } from "./dom.js";
import { showOffsetPages } from "./filters.js";
import { empty, time } from "./values.js";
import { say } from "./words.js";

const PAGE = 50;

/** `ask(filters)` gives the route's query, `cells(item)` a row, and `none` the words for no rows. */
export function tablePage({ name, title, bar, columns, ask, cells, none }) {
  const rows = html("tbody");
  const note = html("div", {}, html("p.muted", {}, say("Loading…")));
  const pages = html("div.pages");
  const table = html("table.card", { hidden: "" }, html("thead", {}, html("tr", {}, columns.map((column) => html("th", {}, say(column))))), rows);
  const wanted = () => query({ ...ask(address().filters), label: null, limit: PAGE + 1 });
  let shownOffset;

  async function refresh() {
    const asked = wanted();
    const found = await call(`staff/${name}?${asked}`);
    if (asked !== wanted()) return;
    reconcile(rows, found.slice(0, PAGE), (item) => JSON.stringify(item), (item) => html("tr", {}, cells(item).map((cell) => html("td", {}, cell))));
    table.hidden = !found.length;
    fill(note, !found.length && (query(address().filters) ? empty("Nothing fits", "Try fewer filters, or other words.") : empty(...none)));
    showOffsetPages(pages, PAGE, found.length);
    if (shownOffset !== (shownOffset = address().filters.offset)) element.parentNode?.scrollTo(0, 0);
  }

  /** A link from the report brings filters that have no control, so they are said in words. */
  function update() {
    const { label, since } = address().filters;
    bar.sync();
    redraw(origin, [label, since], () => label && [
      html("span", {}, say("From the report: {}", label), since && [" · ", say("Since"), " ", time(since)]), html("a", { href: link(name) }, say("Show all"))]);
  }

  const origin = html("p.notice.heading");
  const element = html(`div.listing.${name}`, {}, html("h1", {}, say(title)), bar, origin, table, note, pages);
  return { element, title: say(title), update, refresh };
}
