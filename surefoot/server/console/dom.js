// Building elements. A string only ever becomes a text node, so nobody's words become markup.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** Replaces an element's children. Lists are flattened; null, false and "" are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** `html("p.note", {title: "x"}, "text")`. An attribute such as `onclick` takes a function. */
export function html(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = build(document.createElement(tag), attributes, children);
  if (classes.length) element.classList.add(...classes);
  return element;
}

export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(label, onclick, kind = "plain") {
  return html(`button.${kind}`, { type: "button", onclick }, label);
}

/** Makes `list` show `items`. An element whose key is unchanged stays, and so keeps its focus. */
export function reconcile(list, items, keyOf, draw) {
  const keys = items.map((item) => String(keyOf(item)));
  const wanted = new Set(keys);
  for (const child of [...list.children]) if (!wanted.has(child.dataset.key)) child.remove();
  const kept = new Map([...list.children].map((child) => [child.dataset.key, child]));
  items.forEach((item, at) => {
    const child = kept.get(keys[at]) ?? draw(item);
    child.dataset.key = keys[at];
    if (list.children[at] !== child) list.insertBefore(child, list.children[at] ?? null);
  });
}

/** Fills an element with `draw()`, unless it already shows this `data`. */
export function redraw(element, data, draw) {
  const drawn = JSON.stringify(data) ?? "";
  if (element.drawn !== drawn) fill(element, draw()).drawn = drawn;
}

/** Writes to a live region only on a change, since every write is read aloud. */
export function tell(region, text) {
  if (region.textContent !== text) region.textContent = text;
}

/** Has the staff page fetch now, and not at its next tick. */
export function askForRefresh(element) {
  element.dispatchEvent(new Event("stale", { bubbles: true }));
}

export function submitOnEnter(textarea) {
  textarea.addEventListener("keydown", (event) => {
    // Enter also picks an input method's candidate. Safari shows that only by key code 229.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    textarea.form.requestSubmit();
  });
}
