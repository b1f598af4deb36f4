// The staff's page: the token, and which view the address names.

import { useToken } from "./api.js";
import { fill, html, tell } from "./dom.js";
import { inbox } from "./inbox.js";
import { inspector } from "./inspector.js";
import { sessions } from "./sessions.js";
import { say, translatePage } from "./words.js";

const REMEMBERED = `surefoot.token:${location.pathname}`;
const REFRESH_MS = 2000;

const main = document.querySelector("main");
const connection = document.querySelector("#connection");
/** What is on show: `{element, refresh}`, with `select(id)` if the address can change under it. */
let view;
let timer;

function navigate() {
  if (location.hash.startsWith("#token=")) {
    sessionStorage.setItem(REMEMBERED, location.hash.slice("#token=".length));
    history.replaceState(null, "", "#inbox");
  }
  useToken(sessionStorage.getItem(REMEMBERED));
  const [name, id] = new URLSearchParams(location.hash.slice(1)).entries().next().value ?? [];
  const section = name === "sessions" ? name : "inbox";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${section}` ? "page" : null;
  }
  if (section === "sessions") show(id ? inspector(id) : sessions());
  else if (!view?.select) show(inbox());
  view.select?.(id);
  refresh();
}

function show(next) {
  const isFirst = !view;
  view = next;
  document.title = `${view.title} · Surefoot`;
  fill(main, view.element);
  if (!isFirst) (main.querySelector("[autofocus]") ?? main).focus();
  scrollTo(0, 0);
}

async function refresh() {
  const asked = view;
  const failure = await asked.refresh?.().then(() => null, (error) => error);
  if (asked !== view) return;
  tell(connection, failure && failure.status !== 401 ? failure.message : "");
  clearTimeout(timer);
  if (failure?.status === 401) show(signIn());
  else if (!failure || failure.mayPass) timer = setTimeout(() => document.hidden || refresh(), REFRESH_MS);
}

// Only after a 401: a host with its own login needs no token.
function signIn() {
  const wasRefused = sessionStorage.getItem(REMEMBERED) !== null;
  sessionStorage.removeItem(REMEMBERED);
  const token = html("input", { type: "password", required: "", pattern: "[ -~]+", autocomplete: "off", autofocus: "" });
  const onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.setItem(REMEMBERED, token.value.trim());
    navigate();
  };
  const element = html("form.card.sign-in", { onsubmit },
    html("h1", {}, say("Staff sign-in")),
    html("p.muted", {}, say("Enter the token that the server printed at start. If your site has its own login, sign in there and reload.")),
    wasRefused && html("p.problem", { role: "alert" }, say("That token was not accepted.")),
    html("label", {}, say("Staff token"), token),
    html("button.primary", {}, say("Sign in")));
  return { element, title: say("Staff sign-in") };
}

addEventListener("hashchange", navigate);
main.addEventListener("stale", refresh);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
translatePage();
navigate();
