// One session: the graph with the path taken, beside the timeline of its turns and steps.

import { address, link } from "./address.js";
import { call, staffPath } from "./api.js";
import { takeOver } from "./beside.js";
import { button, fill, html, reconcile } from "./dom.js";
import { graph } from "./graph.js";
import { replayBar, reruns } from "./reruns.js";
import { cost, failureBadge, latency, objectionBadge, place, stepView, strip } from "./step.js";
import { bubble, gist } from "./transcript.js";
import { statusBadge } from "./values.js";
import { say } from "./words.js";

const UNFOLDED = 4;

const total = (steps, name) => steps.reduce((sum, step) => sum + step[name], 0);

export function inspector(session, listAddress) {
  const overview = html("div", {}, html("p.muted", {}, say("Loading…")));
  const flags = html("ul.flags");
  const figure = html("figure.card", { hidden: "" });
  const turns = html("div.turns");
  const unfold = button(say("Open all"), openAll);
  const replay = replayBar(session, unfold, button(say("Download"), download));
  const element = html("div.inspector", {},
    html("div.overview", {},
      html("div", {}, html("a", { href: listAddress }, `← ${say("Sessions")}`), html("h1", {}, say("Session"), " ", html("code", {}, session))), overview),
    html("div.tools", {}, flags, takeOver(session), replay.element), figure, turns);
  const stepLink = (step) => link("sessions", session, { step });
  let timeline, byTurn, byId;

  function openAll() {
    const isFull = element.classList.toggle("full");
    unfold.textContent = say(isFull ? "Close all" : "Open all");
    // Each level is drawn as it opens, so the next is looked for only then.
    for (const level of [".turn", ".body > .steps > .step", ".line details"]) {
      for (const part of turns.querySelectorAll(level)) {
        if (isFull) part.draw?.();
        part.open = isFull;
      }
    }
  }

  function download() {
    if (!timeline) return;
    const { state, messages, steps } = timeline;
    const href = URL.createObjectURL(new Blob([JSON.stringify({ state, messages, steps }, null, 2)], { type: "application/json" }));
    html("a", { href, download: `session-${session}.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href));
  }

  // A turn's input has the id before its reply's, which is twice the turn's number.
  const linesOf = (turn) => [2 * turn - 1, 2 * turn].map((id) => byId.get(id));

  function mark(turn, step) {
    const caption = [say("Turn {}", turn), step && say("step {}", step.number)].filter(Boolean).join(" · ");
    fill(figure, html("figcaption", {}, caption), graph(timeline.edges, byTurn.get(turn), step)).hidden = false;
    for (const card of turns.children) card.ariaCurrent = card.dataset.key === `${turn}` ? "true" : null;
  }

  function turnView(turn) {
    const steps = byTurn.get(turn);
    const [heard, said] = linesOf(turn);
    const failures = steps.flatMap((step) => step.failures);
    const objections = steps.flatMap((step) => timeline.objections[step.number] ?? []);
    const card = html("details.card.turn", {}, html("summary", { onclick: () => mark(turn) },
      html("h2", {}, say("Turn {}", turn)), html("span.gist", {}, (heard ?? said) && gist(heard ?? said)),
      html("span.badges", {}, [...Map.groupBy(failures, ({ kind, name }) => kind + name).values()].map(([first]) => failureBadge(first)), objections.map(objectionBadge)), html("span.took", {}, latency(total(steps, "ms")))));
    // A turn is drawn when it is first opened, so that a long session shows at once.
    card.draw = () => card.children.length > 1 || card.append(html("div.body", {}, heard && bubble(heard),
      html("div.steps", {}, steps.map((step) => {
        const about = { objections: timeline.objections[step.number], before: timeline.before[step.number], href: stepLink(step.number) };
        const view = stepView(step, { ...about, actions: () => reruns(session, step, replay.freshRules, { turns: [...byTurn.keys()], linesOf }) });
        for (const event of ["click", "focusin"]) view.addEventListener(event, () => mark(turn, step));
        return view;
      })), said && bubble(said)));
    card.addEventListener("toggle", card.draw);
    card.open = byTurn.size <= UNFOLDED || objections.length + failures.length > 0 || turn === timeline.steps.at(-1).turn;
    if (card.open) card.draw();
    return card;
  }

  function showLinkedStep() {
    const step = timeline?.steps[address().filters.step - 1];
    if (!step) return;
    const card = turns.querySelector(`:scope > [data-key="${step.turn}"]`);
    card.draw();
    const view = card.querySelector(`.body > .steps > [data-step="${step.number}"]`);
    view.draw();
    card.open = view.open = true;
    view.scrollIntoView({ block: "start" });
    view.firstChild.focus({ preventScroll: true });
    mark(step.turn, step);
  }

  async function refresh() {
    // A timeline can be long, so it is fetched again only when there is news.
    const seen = timeline?.messages.findLast(({ id }) => id <= 2 * timeline.steps.at(-1)?.turn)?.id ?? 0;
    if (timeline && !(await call(staffPath(session, `messages?after=${seen}`))).length) return;
    timeline = await call(staffPath(session, "timeline")).catch((failure) => {
      if (!timeline) fill(overview);
      throw failure;
    });
    const { state, steps, messages, objections } = timeline;
    byTurn = Map.groupBy(steps, (step) => step.turn);
    byId = new Map(messages.map((message) => [message.id, message]));
    fill(overview, strip([
      ["Customer", state.user_id], ["Status", statusBadge(state.status)], ["Steps", `${steps.length}`],
      ["Procedure", steps.at(-1)?.procedure && place(steps.at(-1).procedure)],
      ["Latency", latency(total(steps, "ms"))], ["Tokens", `${total(steps, "tokens")}`], ["Model cost", cost(total(steps, "cost"))],
    ]));
    fill(flags, steps.filter(({ number, failures }) => objections[number] || failures.length).map(({ number, failures }) =>
      html("li", {}, html("a", { href: stepLink(number) }, say("step {}", number)), failures.map(failureBadge), objections[number]?.map(objectionBadge))));
    replay.offerRulesOf(steps);
    reconcile(turns, [...byTurn.keys()], String, turnView);
    if (!steps.length || !figure.hidden) return;
    mark(steps[0].turn);
    showLinkedStep();
  }

  return { element, title: `${say("Session")} ${session}`, update: showLinkedStep, refresh };
}
