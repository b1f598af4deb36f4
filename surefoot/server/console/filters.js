// Controls that keep a filter in the address.

import { address, link, refilter } from "./address.js";
import { html, redraw } from "./dom.js";
import { say } from "./words.js";

const TYPING_MS = 200;
const ANY = "\n";
const FIRST_PAGE = { after: null, offset: null };

export function textFilter(name, label, type = "search") {
  let timer;
  const input = html("input", { type, name, maxlength: 200, "aria-label": say(label), placeholder: say(label) });
  const apply = () => input.isConnected && refilter({ ...FIRST_PAGE, [name]: input.value.trim() || null });
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(apply, TYPING_MS);
  });
  input.sync = () => document.activeElement === input || (input.value = address().filters[name] ?? "");
  return input;
}

/** `options()` gives `[value, label]` pairs. They are listed again at each `sync`. */
export function choiceFilter(name, label, any, options) {
  const onchange = () => refilter({ ...FIRST_PAGE, [name]: select.value === ANY ? null : select.value });
  const select = html("select", { name, "aria-label": say(label), onchange });
  select.sync = () => {
    const chosen = address().filters[name] ?? ANY;
    const all = new Map([[ANY, say(any)], ...options()]);
    if (!all.has(chosen)) all.set(chosen, chosen);
    redraw(select, [...all], () => [...all].map(([value, text]) => html("option", { value }, text)));
    select.value = chosen;
  };
  return select;
}

export function filterBar(...controls) {
  const bar = html("div.filters", { role: "search" }, controls);
  bar.sync = () => bar.querySelectorAll("[name]").forEach((control) => control.sync());
  return bar;
}

/** `previous` and `next` are the filters that lead there, or nothing at either end. */
export function showPages(place, previous, next) {
  const { section, id, filters } = address();
  const to = (changes, text) => (changes ? html("a", { href: link(section ?? "inbox", id, { ...filters, ...changes }) }, text) : html("span"));
  redraw(place, [location.hash, previous, next], () => (previous || next) && [to(previous, `← ${say("Previous")}`), to(next, `${say("Next")} →`)]);
}

/** Paging for a list that was asked for one row more than it shows. */
export function showOffsetPages(place, size, found) {
  const offset = Number(address().filters.offset ?? 0);
  showPages(place, offset > 0 && { offset: Math.max(0, offset - size) || null }, found > size && { offset: offset + size });
}

/** The start of a day in the reader's time zone, or of a day after it. */
export function dayStart(date, later = 0) {
  const start = new Date(`${date}T00:00`);
  start.setDate(start.getDate() + later);
  return start.toJSON();
}
