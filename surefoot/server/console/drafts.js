// What a colleague has half written. It outlasts a reload, and goes when the tab is closed.

import { desk } from "./desk.js";

/** Makes a field keep its text under a name. `forget()` drops what was kept. */
export function drafted(field, ...name) {
  const key = `surefoot.draft:${JSON.stringify([location.pathname, desk.name, ...name])}`;
  field.value = sessionStorage.getItem(key) ?? field.value;
  field.forget = () => sessionStorage.removeItem(key);
  field.keep = () => (field.value === field.defaultValue ? field.forget() : sessionStorage.setItem(key, field.value));
  field.addEventListener("input", field.keep);
  return field;
}
