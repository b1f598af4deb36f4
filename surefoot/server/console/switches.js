// The tools, each with its switch, and who has moved which.

import { call } from "./api.js";
import { busyButton } from "./beside.js";
import { desk, toolLabel } from "./desk.js";
import { html, reconcile } from "./dom.js";
import { badge, time } from "./values.js";
import { say } from "./words.js";

const moved = ({ enabled, by, at }) => [say(enabled ? "Switched on" : "Switched off"), by && ` · ${by}`, " · ", time(at)];
const wording = ({ message }) => (typeof message === "string" ? message : Object.values(message).join(" / "));

export function switches() {
  const rows = html("tbody");
  const log = html("ul.moves");
  const element = html("div.listing.switches", {}, html("h1", {}, say("Tools")),
    html("p.muted", {}, say("A tool that is switched off runs for nobody, even where a confirmation or a review already waits.")),
    html("table.card", {}, html("thead", {}, html("tr", {}, ["Tool", "Status", "Switch"].map((column) => html("th", {}, say(column))))), rows), log);

  function row([tool, last]) {
    const isOff = last?.enabled === false;
    const message = html("input", { "aria-label": say("What customers are told"), placeholder: say("What customers are told") });
    const move = () => call(`staff/${isOff ? "enable" : "disable"}`, isOff ? { tool } : { tool, message: message.value.trim() }).then(refresh);
    return html("tr", {},
      html("td", {}, html("span.summary", {}, toolLabel(tool)), " ", html("code", {}, tool), last && html("p.muted", {}, moved(last))),
      html("td", {}, isOff ? badge(say("Off"), "bad") : badge(say("On"), "good")),
      html("td", {}, html("div.move", {}, isOff ? html("span", {}, wording(last)) : message, busyButton(say(isOff ? "Switch on" : "Switch off"), move))));
  }

  async function refresh() {
    const moves = await call("staff/switches");
    const tools = new Set([...Object.keys(desk.tools), ...moves.map(({ tool }) => tool)]);
    reconcile(rows, [...tools].map((tool) => [tool, moves.find((move) => move.tool === tool)]), (item) => JSON.stringify(item), row);
    reconcile(log, moves, (move) => JSON.stringify(move), (move) => html("li.muted", {}, toolLabel(move.tool), " · ", moved(move), wording(move) && [" · ", html("q", {}, wording(move))]));
  }

  return { element, title: say("Tools"), update() {}, refresh };
}
