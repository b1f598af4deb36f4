// The widget: a launcher on the host's page, which opens the chat page in a frame.
// It is a classic script, since a module from another origin would need CORS.

(() => {
  const script = document.currentScript;
  const isChinese = /^zh/i.test(navigator.languages.find((tag) => /^(en|zh)\b/i.test(tag)) ?? "");
  const title = script.dataset.title || (isChinese ? "在线客服" : "Customer service");
  const asked = script.dataset.color ?? "#0f6b5c";
  if (!CSS.supports("color", asked)) console.error(`Surefoot: data-color="${asked}" is not a CSS colour.`);

  // A constructed sheet needs no 'unsafe-inline' in the host's Content-Security-Policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
    :host { all: initial !important; }
    [hidden] { display: none !important; }
    .launcher, section { position: fixed; z-index: 2147483000; inset-inline-end: 20px; box-shadow: 0 6px 28px rgb(0 0 0 / 0.25); }
    .launcher, header { background: var(--accent); color: var(--on-accent); font: 600 16px/1.3 system-ui, sans-serif; }
    button { border: 0; cursor: pointer; }
    .launcher { bottom: 20px; max-width: calc(100vw - 40px); padding: 14px 22px; border-radius: 26px; }
    section { bottom: 20px; display: flex; flex-direction: column; width: 390px; height: min(640px, 100dvh - 40px); border-radius: 14px; overflow: hidden; background: Canvas; }
    header { display: flex; align-items: center; justify-content: space-between; padding-inline: 16px 4px; overflow-wrap: anywhere; }
    header button { flex: none; width: 48px; height: 48px; background: none; color: inherit; font-size: 24px; }
    iframe { flex: 1; width: 100%; min-height: 0; border: 0; }
    @media (max-width: 480px) { section { inset: 0; width: auto; height: 100dvh; border-radius: 0; } }
    @media print { .launcher, section { display: none; } }
  `);

  /** The colour as the browser paints it, and black or white, whichever reads better on it. */
  function colours() {
    const canvas = document.createElement("canvas").getContext("2d");
    canvas.fillStyle = "#0f6b5c";
    canvas.fillStyle = asked;
    canvas.fillRect(0, 0, 1, 1);
    const rgb = [...canvas.getImageData(0, 0, 1, 1).data.slice(0, 3)];
    const [r, g, b] = rgb.map((part) => (part / 255) ** 2.2);
    return { accent: `rgb(${rgb})`, "on-accent": 0.2126 * r + 0.7152 * g + 0.0722 * b > 0.18 ? "#000" : "#fff" };
  }

  function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  const theme = colours();
  const address = new URL(script.dataset.login ?? new URL("chat", script.src), location);
  address.hash = new URLSearchParams(theme);
  const frame = make("iframe", { title });
  const launcher = make("button", { className: "launcher", ariaHasPopup: "dialog", onclick: () => show(true) }, title);
  const close = make("button", { ariaLabel: isChinese ? "关闭" : "Close", onclick: () => show(false) }, "×");
  const panel = make("section", { role: "dialog", ariaLabel: title, hidden: true }, make("header", {}, title, close), frame);

  function show(isOpen) {
    // The chat loads at its first opening, so a visitor who never opens it costs one request.
    if (isOpen && !frame.src) frame.src = address;
    panel.hidden = !isOpen;
    launcher.hidden = isOpen;
    (isOpen ? frame : launcher).focus();
  }

  panel.addEventListener("keydown", ({ key }) => key === "Escape" && show(false));
  addEventListener("message", ({ source, data }) => source === frame.contentWindow && data === "surefoot:close" && show(false));

  const host = make("surefoot-widget", {});
  for (const [name, value] of Object.entries(theme)) host.style.setProperty(`--${name}`, value);
  host.attachShadow({ mode: "open" }).append(launcher, panel);
  host.shadowRoot.adoptedStyleSheets = [sheet];
  if (document.body) document.body.append(host);
  else addEventListener("DOMContentLoaded", () => document.body.append(host));
})();
