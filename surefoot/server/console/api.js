// Calls to the routes. Every URL is relative, since a host may mount them under any prefix.

import { say } from "./words.js";

const PATIENCE_MS = 120_000;
let token = null;

// One status can have several causes, which the error's name tells apart.
const CAUSES = {
  AlreadyClaimed: "A colleague has this conversation.",
  SessionBusy: "This conversation is busy. Try again in a moment.",
  StoreError: "The server can't reach its database.",
  CutShort: "The server is restarting. Try again in a moment.",
};

export class Failure extends Error {
  constructor(status, detail, error) {
    super(CAUSES[error] ? say(CAUSES[error]) : explain(status, detail));
    this.status = status;
    this.mayPass = status === 0 || status === 429 || status >= 500;
  }
}

function explain(status, detail) {
  const known = {
    0: "The server can't be reached.",
    401: "Please sign in, then reload this page.",
    409: "That was already answered, or has expired.",
    413: "That message is too long.",
    429: "Too many messages. Wait a minute, then try again.",
  }[status];
  if (known) return say(known);
  return status < 500 && typeof detail === "string" ? detail : say("The server could not answer.");
}

export function useToken(value) {
  token = value;
}

/** A route's address. The page's own `?as=` goes along, for an app that lets one choose who to be. */
export function url(path) {
  const route = new URL(`../${path}`, location);
  const person = new URLSearchParams(location.search).get("as");
  if (person) route.searchParams.set("as", person);
  return route;
}

/** A GET, or with a body a POST. Throws a `Failure` whose message is fit to show. */
export async function call(path, body) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const options = { headers, cache: "no-store", signal: AbortSignal.timeout(PATIENCE_MS) };
  if (body) {
    headers["Content-Type"] = "application/json";
    Object.assign(options, { method: "POST", body: JSON.stringify(body) });
  }
  const response = await fetch(url(path), options).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (response?.ok && answer) return answer;
  throw new Failure(response && !response.ok ? response.status : 0, answer?.detail, answer?.error);
}

/** Saves a route's answer as a file. A plain link could not carry the token. */
export async function saveAs(path, name) {
  const response = await fetch(url(path), { headers: token ? { Authorization: `Bearer ${token}` } : {}, cache: "no-store" }).catch(() => null);
  if (!response?.ok) throw new Failure(response?.status ?? 0);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export const staffPath = (session, rest) => `staff/sessions/${encodeURIComponent(session)}/${rest}`;

// Not `randomUUID`, which is missing on plain HTTP.
export function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(12));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
