// Who is at the desk, and the labels of the agent's tools in their language.

import { call } from "./api.js";
import { locale } from "./words.js";

export const desk = { name: null, people: [], tools: {} };

export async function sitDown() {
  Object.assign(desk, await call(`console/staff/me?language=${locale}`));
}

export const toolLabel = (tool) => desk.tools[tool] ?? tool;
