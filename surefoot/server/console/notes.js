// The notes that colleagues leave for each other on a case.

import { drafted } from "./drafts.js";
import { askForRefresh, fill, html, redraw, submitOnEnter } from "./dom.js";
import { time } from "./values.js";
import { say } from "./words.js";

export function notesCard(id, save) {
  const list = html("ul.entries");
  const problem = html("p.problem", { role: "alert" });
  const text = drafted(html("textarea", { rows: 1, "aria-label": say("Note for colleagues"), placeholder: say("Note for colleagues") }), id, "note");
  const add = html("button", {}, say("Add note"));

  async function onsubmit(event) {
    event.preventDefault();
    if (add.disabled || !text.value.trim()) return;
    add.disabled = text.readOnly = true;
    fill(problem);
    try {
      await save(text.value.trim());
      text.value = "";
      text.forget();
      askForRefresh(text);
    } catch (failure) {
      fill(problem, failure.message);
    }
    add.disabled = text.readOnly = false;
  }

  submitOnEnter(text);
  const card = html("section.card.notes", { hidden: "" }, html("div.heading", {}, html("h3", {}, say("Internal notes")), html("span.muted", {}, say("Only staff see these."))),
    list, html("form", { onsubmit }, problem, html("div.composer", {}, text, add)));
  card.show = (notes) => redraw(list, notes, () => notes.map((note) =>
    html("li", {}, html("p.text", { dir: "auto" }, note.text), html("span.muted", {}, note.by, " · ", time(note.at)))));
  return card;
}
