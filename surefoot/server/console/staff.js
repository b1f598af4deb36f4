// The staff's page: the token, and which view the address names.

import { address, link } from "./address.js";
import { call, useToken } from "./api.js";
import { desk, sitDown } from "./desk.js";
import { fill, html, tell } from "./dom.js";
import { inbox } from "./inbox.js";
import { inspector } from "./inspector.js";
import { showPeople } from "./people.js";
import { report } from "./report.js";
import { sessions } from "./sessions.js";
import { switches } from "./switches.js";
import { say, translatePage } from "./words.js";
import { writes } from "./writes.js";

const REMEMBERED = `surefoot.token:${location.pathname}`;
const REFRESH_MS = 2000;
const UNREAD_MS = 5000;
const SECTIONS = { inbox, sessions, writes, report, switches };

const main = document.querySelector("main");
const connection = document.querySelector("#connection");
const tabs = new Map([...document.querySelectorAll("nav a")].map((tab) => [tab.hash.slice(1), tab]));
/** What is on show: `{element, title, refresh}`, and `update()` for a change of address under it. */
let view;
let timer;
let unread = 0;

function navigate() {
  if (location.hash.startsWith("#token=")) {
    sessionStorage.setItem(REMEMBERED, location.hash.slice("#token=".length));
    history.replaceState(null, "", "#inbox");
  }
  useToken(sessionStorage.getItem(REMEMBERED));
  if (desk.name === null) show({ key: "arriving", element: html("div"), title: say("Loading…"), refresh: arrive });
  else showAddress();
  refresh();
}

async function arrive() {
  await sitDown();
  showPeople(document.querySelector("#people"), desk);
  countUnread();
  navigate();
}

function showAddress() {
  const { section: named, id, filters } = address();
  const section = tabs.has(named) ? named : "inbox";
  const session = section === "sessions" && id;
  for (const [name, tab] of tabs) tab.ariaCurrent = name === section ? "page" : null;
  // Each tab leads back to its list as it was left.
  if (!session) tabs.get(section).href = link(section, null, filters);
  const key = link(section, session);
  if (view?.key !== key) show({ key, ...(session ? inspector(session, tabs.get(section).hash) : SECTIONS[section]()) });
  view.update();
}

function show(next) {
  const isFirst = !view || view.key === "arriving";
  view = next;
  showTitle();
  fill(main, view.element).scrollTo(0, 0);
  (main.querySelector("[autofocus]") ?? (isFirst ? null : main))?.focus();
}

function showTitle() {
  document.title = `${unread ? `(${unread}) ` : ""}${view.title} · Surefoot`;
}

/** It goes on while the tab is hidden, which is when its title is read. */
async function countUnread() {
  if (desk.name === null || view.isSignIn) return;
  unread = (await call("console/staff/unread").catch(() => null))?.count ?? unread;
  showTitle();
}

async function refresh() {
  const asked = view;
  const failure = await asked.refresh?.().then(() => null, (error) => error);
  if (asked !== view) return;
  tell(connection, failure && failure.status !== 401 ? failure.message : "");
  clearTimeout(timer);
  if (failure?.status === 401) show(signIn());
  else if (!failure || failure.mayPass) timer = setTimeout(() => document.hidden || refresh(), view.refreshMs ?? REFRESH_MS);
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
  return { element, title: say("Staff sign-in"), isSignIn: true };
}

addEventListener("hashchange", navigate);
main.addEventListener("stale", refresh);
main.addEventListener("stale", countUnread);
setInterval(countUnread, UNREAD_MS);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
translatePage();
navigate();
