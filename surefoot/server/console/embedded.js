// The chat page's side of the widget. It takes the host's colours, and passes Escape on.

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
