// Working beside the assistant: taking a conversation over, and asking what it would do.

import { link } from "./address.js";
import { call, staffPath } from "./api.js";
import { button, fill, html } from "./dom.js";
import { say } from "./words.js";

/** A button that is off while `act` runs, with a place for its failure. */
export function busyButton(label, act) {
  const problem = html("span.problem", { role: "alert" });
  const pressed = button(label, async () => {
    pressed.disabled = true;
    fill(problem);
    await act().catch((failure) => fill(problem, failure.message));
    pressed.disabled = false;
  });
  return html("div.busy", {}, pressed, problem);
}

/** Silences the assistant, and opens the case in which to answer. */
export function takeOver(session) {
  return busyButton(say("Take over the conversation"), async () => {
    const { pending } = await call(staffPath(session, "take-over"), {}).catch((failure) => {
      throw failure.status === 409 ? new Error(say("A colleague has this conversation.")) : failure;
    });
    location.hash = link("inbox", pending.id);
  });
}

/** Puts a suggestion into a reply form's box. It is asked for once for each customer's message. */
export function suggestions(form) {
  const box = form.querySelector("textarea");
  const note = html("div.muted.suggested", { role: "status" });
  const element = html("div.beside", { hidden: "" }, busyButton(say("Suggest a reply"), suggest), note);
  let session, newest;
  let offered = "";

  const isUntouched = () => !box.value.trim() || box.value === offered;

  async function suggest() {
    const asOf = newest;
    const { text, calls } = await call(staffPath(session, "suggest"), {});
    if (asOf !== newest) return;
    // What a colleague has typed is never replaced.
    if (isUntouched()) box.value = offered = text;
    fill(note,
      !text && !calls.length && html("p", {}, say("The assistant has nothing to suggest.")),
      text && (box.value === text ? html("p", {}, say("Suggested by the assistant. Nothing has been sent.")) : html("p.text", { dir: "auto" }, html("q", {}, text))),
      calls.map(({ summary }) => html("p", {}, html("strong", {}, say("Not done: {}", summary)))),
      calls.length > 0 && html("p", {}, say("Sending a reply changes nothing. Do it yourself, or hand the conversation back.")));
  }

  /** `latest` is the last message from the customer or from staff. */
  function follow({ case: pending, ending }, latest) {
    session = pending.session_id;
    element.hidden = pending.kind !== "handoff" || Boolean(ending);
    if (newest === latest?.id) return;
    newest = latest?.id;
    fill(note);
    if (box.value === offered) box.value = "";
    const isWanted = !element.hidden && latest?.role === "customer" && pending.brief.reasons.includes("taken_over");
    if (isWanted) suggest().catch((failure) => fill(note, failure.message));
  }

  form.prepend(element);
  return follow;
}
