// One whole session with the official TypeScript client. Prints what it saw, as JSON.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const [page, mode] = process.argv.slice(2);
const client = new Client({ name: "interop", version: "1" }, { versionNegotiation: { mode } });
const requestInit = { headers: { Authorization: `Bearer ${process.env.WAKEWHEN_API_KEY}` } };
await client.connect(new StreamableHTTPClientTransport(new URL(`${process.env.WAKEWHEN_URL}/mcp`), { requestInit }));

const use = async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent;
const conditions = [{ id: "c", type: "text_contains", value: "open" }];
const watch = await use("web_poll_start", { url: page, conditions, intervalSeconds: 60, ttlSeconds: 600, firePolicy: "crossing" });
const monitor = await use("monitor_start", { name: "m", script: "emit('hello')" });

console.log(JSON.stringify({
  version: client.getNegotiatedProtocolVersion(),
  tools: (await client.listTools()).tools.length,
  page: (await use("web_poll_wait", { monitor: watch.monitor })).events[0].data.excerpt,
  monitor: (await use("monitor_wait", { monitor: monitor.monitor })).events[0].data,
  ended: [(await use("web_poll_cancel", { jobId: watch.jobId })).status, (await use("monitor_stop", { monitor: monitor.monitor })).status],
}));
await client.close();
