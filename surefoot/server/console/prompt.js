// A question to a model, and its answer, as the conversation that it is.

import { html } from "./dom.js";
import { json } from "./values.js";
import { say } from "./words.js";

const ROLES = { system: "System", user: "User", assistant: "Model", tool: "Tool" };
const FOLDED_CHARS = 600;

export function prompt({ messages, tools }, answer) {
  const asked = messages.map(({ role, content, tool_calls = [] }) =>
    line(role, textOf(content), tool_calls.map(({ function: { name, arguments: args } }) => [name, html("code", {}, args)])));
  const calls = (answer?.calls ?? []).map(({ name, args }) => [name, json(args ?? {})]);
  return html("div.prompt", {}, asked,
    answer && line("answer", answer.error ?? answer.text ?? "", calls),
    tools.length > 0 && html("p.muted", {}, say("Tools offered: {}", tools.join(", "))));
}

const textOf = (content) => (Array.isArray(content) ? content.map((part) => part.text ?? JSON.stringify(part)).join("\n") : content ?? "");

function line(role, text, calls) {
  const words = html("p.text", { dir: "auto" }, text);
  const folded = html("details", {}, html("summary", {}, `${text.slice(0, 80)}…`), text.length > FOLDED_CHARS && words);
  return html(`div.line.${role in ROLES ? role : "answer"}`, {},
    html("strong", {}, say(ROLES[role] ?? "Answer")),
    html("div", {}, text.length > FOLDED_CHARS ? folded : text && words, calls.map(([name, args]) => html("div", {}, "→ ", html("code", {}, name), " ", args))));
}
