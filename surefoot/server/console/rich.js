// A reply's lists, bold text and links. Only these elements are ever built, and all else stays text.

import { html } from "./dom.js";

const ITEM = /^\s*(?:[-*•]|(\d{1,3})[.)])\s+(.*)$/;
const HEADING = /^#{1,6}\s+(.*)$/;
// A bare address ends where its own characters do, since Chinese puts no space after it.
const INLINE = /\*\*([^*\s][^*]*)\*\*|`([^`]+)`|\[([^[\]]+)\]\((https?:\/\/(?:[^\s()]|\([^\s()]*\))+)\)|(https?:\/\/[^\s<>"*`\u2018-\u201d\u3000-\u303f\u4e00-\u9fff\uff00-\uffef]+)/g;

/** `verbatim` is a part that is shown letter for letter, as a confirmation must be. */
export function rich(text, verbatim) {
  const exact = new Set(verbatim?.split("\n"));
  const blocks = [];
  for (const line of text.split("\n")) {
    const draw = exact.has(line) ? String : inline;
    const [item, number, words] = ITEM.exec(line) ?? [];
    const heading = !exact.has(line) && HEADING.exec(line);
    const tag = item ? (number ? "ol" : "ul") : "p";
    if (blocks.at(-1)?.localName !== tag) blocks.push(html(tag));
    else if (!item) blocks.at(-1).append("\n");
    const parts = item ? [html("li", { value: number }, draw(words))] : heading ? [html("strong", {}, inline(heading[1]))] : [draw(line)];
    blocks.at(-1).append(...parts.flat(Infinity));
  }
  return blocks.filter((block) => block.textContent.trim());
}

function inline(text) {
  const parts = [];
  let at = 0;
  for (const { 0: whole, 1: bold, 2: code, 3: label, 4: target, 5: bare, index } of text.matchAll(INLINE)) {
    const address = bare && withoutPunctuation(bare);
    parts.push(text.slice(at, index), bold ? html("strong", {}, inline(bold)) : code ? html("code", {}, code) : link(target ?? address, label));
    at = index + (address ?? whole).length;
  }
  return [...parts, text.slice(at)];
}

function withoutPunctuation(address) {
  const closes = address.includes("(") ? "" : ")";
  let end = address.length;
  while (`.,;:!?']${closes}`.includes(address[end - 1])) end -= 1;
  return address.slice(0, end);
}

/** A link under other words names the site that it leads to. */
function link(address, label) {
  const target = URL.parse(address);
  if (!target || target.username) return label ? `${label} (${address})` : address;
  const anchor = html("a", { href: target, target: "_blank", rel: "noopener noreferrer" }, label ?? address);
  return label ? [anchor, html("span.muted", {}, ` (${target.host})`)] : anchor;
}
