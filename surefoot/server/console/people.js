// The menu of people to act as. Only Surefoot's own app offers more than one.

import { fill, html } from "./dom.js";
import { say } from "./words.js";

export function showPeople(place, { name, people }) {
  const onchange = ({ target }) => (location.search = new URLSearchParams({ as: target.value }));
  fill(place, people.length > 1 && html("select", { "aria-label": say("Acting as"), onchange },
    people.map((person) => html("option", { selected: person === name }, person))));
}
