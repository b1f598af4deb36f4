// Drives the real client. Each line in is one run, and each line out is what the client then holds.

import { createInterface } from "node:readline";
import { HttpAgent, randomUUID } from "@ag-ui/client";

let agent;
for await (const line of createInterface({ input: process.stdin })) {
  const { connect, say = [], resume } = JSON.parse(line);
  if (connect) agent = new HttpAgent(connect);
  for (const content of say) agent.addMessage({ id: randomUUID(), role: "user", content });
  const seen = { steps: [], error: null };
  const subscriber = {
    onStepStartedEvent: ({ event }) => void seen.steps.push(event.stepName),
    onRunErrorEvent: ({ event }) => void (seen.error = event.message),
  };
  const run = await agent.runAgent({ resume }, subscriber).catch((error) => void (seen.error ??= error.message));
  const messages = agent.messages.map(({ role, content }) => [role, content]);
  console.log(JSON.stringify({ ...seen, result: run?.result, messages, interrupts: agent.pendingInterrupts }));
}
