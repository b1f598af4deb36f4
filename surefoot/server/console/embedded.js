// The chat page's side of the widget. It runs first, takes the host's colours, and passes Escape on.

// A browser that blocks third-party cookies denies storage to a frame from another site.
try {
  localStorage.length;
} catch {
  const inMemory = Object.create({
    getItem(key) { return this[key] ?? null; },
    setItem(key, value) { this[key] = String(value); },
    removeItem(key) { delete this[key]; },
  });
  Object.defineProperty(window, "localStorage", { value: inMemory });
}

if (parent !== window) {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const name of ["accent", "on-accent"]) {
    if (CSS.supports("color", given.get(name))) document.documentElement.style.setProperty(`--${name}`, given.get(name));
  }
  // The widget shows the title. The page's own buttons stay legible whatever the colour is.
  document.querySelector(".brand").hidden = true;
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("button.quiet, a { color: var(--ink); } .bar { height: 44px; }");
  document.adoptedStyleSheets.push(sheet);
  addEventListener("keydown", ({ key, isComposing }) => {
    if (key === "Escape" && !isComposing && !document.querySelector("dialog[open]")) parent.postMessage("surefoot:close", "*");
  });
  addEventListener("focus", () => document.activeElement === document.body && document.querySelector("textarea").focus());
}
