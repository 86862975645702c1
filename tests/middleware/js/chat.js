// Acts as a chat front end does: sends each message, reads the card, answers it, and prints what it saw.
import { Client } from "@langchain/langgraph-sdk";

const [apiUrl, token, ...steps] = process.argv.slice(2);
const client = new Client({ apiUrl, apiKey: null, defaultHeaders: { Authorization: `Bearer ${token}` } });
const { thread_id: thread } = await client.threads.create();
const approve = { decisions: [{ type: "approve" }] };
const seen = [];

let state;
for (const step of steps) {
  const [card] = state?.tasks.flatMap((task) => task.interrupts) ?? [];
  const payload = {
    plain: { command: { resume: approve } },
    "by-id": { command: { resume: { [card?.id]: approve } } },
    "at-checkpoint": { command: { resume: approve }, checkpoint: state?.checkpoint },
  }[step] ?? { input: { messages: [{ type: "human", content: step }] } };
  for await (const chunk of client.runs.stream(thread, "chat", { ...payload, streamMode: ["values"] })) {
    if (chunk.event === "error") throw new Error(JSON.stringify(chunk.data));
  }
  state = await client.threads.getState(thread);
  const [shown] = state.tasks.flatMap((task) => task.interrupts);
  seen.push({ shown: shown?.value ?? null, last: state.values.messages.at(-1).content });
}
console.log(JSON.stringify(seen));
