// Who is at the desk, and the labels of the agent's tools in their language.

import { call } from "./api.js";
import { locale } from "./words.js";

export const desk = { name: null, people: [], tools: {}, slots: {}, handoffs: {} };

export async function sitDown() {
  Object.assign(desk, await call(`console/staff/me?language=${locale}`));
}

export const toolLabel = (tool) => desk.tools[tool] ?? tool;

/** A code or a field's name, such as `over_limit` or `placedOn`, as words. */
export const spaced = (name) => name.replaceAll("_", " ").replace(/(?<=[a-z])[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);

export const slotLabel = (tool, slot) => desk.slots[tool]?.[slot] ?? spaced(slot);
