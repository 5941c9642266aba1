// Subscribes with another project's MCP Events client, starts a monitor, and prints the event that arrives as JSON.
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { buffer } from "node:stream/consumers";
import { createMCPClient, experimental_createMCPEventWebhook } from "@ai-sdk/mcp";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { EventsClientExtension } from "@modelcontextprotocol/client/ext/events";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [library, delivery, certificate, command] = process.argv.slice(2);
const url = `${process.env.WAKEWHEN_URL}/mcp`;
const headers = { Authorization: `Bearer ${process.env.WAKEWHEN_API_KEY}` };
const wanted = { name: "watch.event", arguments: { kind: "poll.triggered" } };
const start = { name: "monitor_start", arguments: { name: "m", script: "emit('hello')" } };

let handle;
const pem = readFileSync(certificate);
const server = createServer({ key: pem, cert: pem }, async (request, response) => {
  const init = { method: "POST", headers: request.headers, body: await buffer(request) };
  const reply = await handle(new Request(new URL(request.url, callback), init));
  response.writeHead(reply.status).end(await reply.text());
});
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const callback = `https://127.0.0.1:${server.address().port}/hook`;

async function withOfficialSdk() {
  const events = new EventsClientExtension({ webhook: { url: callback } });
  handle = events.createWebhookHandler();
  const client = new Client({ name: "interop", version: "1" }, { versionNegotiation: { mode: "auto" }, extensions: [events] });
  await client.connect(command
    ? new StdioClientTransport({ command, args: ["mcp"], env: process.env })
    : new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  const subscription = await events.subscribe({ ...wanted, delivery });
  await client.callTool(start);
  const { value } = await subscription[Symbol.asyncIterator]().next();
  await subscription.cancel();
  await client.close();
  return value;
}

async function withAiSdk() {
  const saved = new Map();
  const store = {
    get: async (key) => saved.get(key),
    getById: async (id) => [...saved.values()].find((each) => each.id === id),
    set: async (subscription) => void saved.set(subscription.key, subscription),
    update: async (key, patch) => void saved.set(key, { ...saved.get(key), ...patch }),
    delete: async (key) => void saved.delete(key),
  };
  const { promise, resolve } = Promise.withResolvers();
  handle = experimental_createMCPEventWebhook({ store, onEvent: async ({ event }) => resolve(event) });
  const client = await createMCPClient({ transport: { type: "http", url, headers }, experimental_events: { store } });
  const { id } = await client.experimental_events.subscribe({ ...wanted, delivery: { mode: delivery, url: callback } });
  await client.callTool(start);
  const event = await promise;
  await client.experimental_events.refresh({ id });
  await client.experimental_events.unsubscribe({ id });
  await client.close();
  return event;
}

console.log(JSON.stringify(await (library === "official" ? withOfficialSdk() : withAiSdk())));
process.exit(0);
