// Bars and columns, drawn as plain elements so that their text stays readable at any width.

import { html } from "./dom.js";
import { locale } from "./words.js";

const sum = (counts) => counts.reduce((total, count) => total + count, 0);

function block(side, share, tone, title) {
  const element = html(`span.fill.${tone}`, { title });
  element.style[side] = `${100 * share}%`;
  return share > 0 && element;
}

/** Each row is `{label, href, parts}`, and each part `[count, tone, name]`. */
export function bars(rows) {
  const total = ({ parts }) => sum(parts.map(([count]) => count));
  const most = Math.max(...rows.map(total));
  return rows.length > 0 && html("div.bars", {}, rows.map((row) => [
    html(row.href ? "a" : "span", { href: row.href }, row.label),
    html("span.track", {}, row.parts.map(([count, tone, name]) => block("width", count / most, tone, name && `${name}: ${count}`))),
    html("span.count", {}, total(row).toLocaleString(locale)),
  ]));
}

/** Each point is `{label, href, counts}`, with a count for each `[name, tone]` of `series`. */
export function columns(points, series) {
  const most = Math.max(...points.map(({ counts }) => sum(counts)));
  const told = ({ label, counts }) => [label, ...series.map(([name], at) => `${name}: ${counts[at]}`)].join("\n");
  const ends = [...new Set([points[0], points.at(-1)])];
  return html("div.plot", {},
    html("div.scale", {}, html("span", {}, most.toLocaleString(locale)), html("span", {}, "0")),
    html("div.columns", {}, points.map((point) => html("a", { href: point.href, title: told(point), "aria-label": told(point) },
      point.counts.map((count, at) => block("height", count / most, series[at][1]))))),
    html("div.axis", {}, ends.map(({ label }) => html("span", {}, label))));
}

export const legend = (series) => html("ul.legend", {}, series.map(([name, tone]) => html("li", {}, html(`span.fill.${tone}`), name)));
