// One session: the graph with the path taken, beside the timeline of its turns and steps.

import { call, staffPath } from "./api.js";
import { button, fill, html, reconcile } from "./dom.js";
import { graph } from "./graph.js";
import { reruns } from "./reruns.js";
import { cost, latency, stepView, strip } from "./step.js";
import { bubble } from "./transcript.js";
import { statusBadge } from "./values.js";
import { say } from "./words.js";

const total = (steps, name) => steps.reduce((sum, step) => sum + step[name], 0);

export function inspector(session) {
  const overview = html("div", {}, html("p.muted", {}, say("Loading…")));
  const figure = html("figure.card", { hidden: "" });
  const turns = html("div.turns");
  const element = html("div.inspector", {},
    html("div.overview", {}, html("h1", {}, say("Session"), " ", html("code", {}, session)), overview), figure, turns);
  let timeline;

  const stepsOf = (turn) => timeline.steps.filter((step) => step.turn === turn);

  function mark(turn, step) {
    const caption = [say("Turn {}", turn), step && say("step {}", step.number)].filter(Boolean).join(" · ");
    fill(figure, html("figcaption", {}, caption), graph(timeline.edges, stepsOf(turn), step)).hidden = false;
    for (const card of turns.children) card.ariaCurrent = card.dataset.key === `${turn}` ? "true" : null;
  }

  function turnView(turn) {
    const steps = stepsOf(turn);
    // A turn's input has the id before its reply's, which is twice the turn's number.
    const said = (id) => timeline.messages.filter((message) => message.id === id).map((message) => bubble(message));
    return html("section.card.turn", {},
      html("div.heading", {}, html("h2", {}, button(say("Turn {}", turn), () => mark(turn), "quiet")),
        html("span.muted", {}, latency(total(steps, "ms")))),
      said(2 * turn - 1),
      html("div.steps", {}, steps.map((step) => {
        const view = stepView(step, () => reruns(session, step));
        for (const event of ["click", "focusin"]) view.addEventListener(event, () => mark(turn, step));
        return view;
      })),
      said(2 * turn));
  }

  async function refresh() {
    // A timeline can be long, so it is fetched again only when there is news.
    const seen = timeline?.messages.findLast(({ id }) => id <= 2 * timeline.steps.at(-1)?.turn)?.id ?? 0;
    if (timeline && !(await call(staffPath(session, `messages?after=${seen}`))).length) return;
    timeline = await call(staffPath(session, "timeline")).catch((failure) => {
      if (!timeline) fill(overview);
      throw failure;
    });
    const { state, steps } = timeline;
    fill(overview, strip([
      ["Customer", state.user_id], ["Status", statusBadge(state.status)], ["Steps", `${steps.length}`],
      ["Latency", latency(total(steps, "ms"))], ["Tokens", `${total(steps, "tokens")}`], ["Cost", cost(total(steps, "cost"))],
    ]));
    reconcile(turns, [...new Set(steps.map((step) => step.turn))], String, turnView);
    if (steps.length && figure.hidden) mark(steps[0].turn);
  }

  return { element, title: `${say("Session")} ${session}`, refresh };
}
