// The official TypeScript client signs in by OAuth, starts a watch, and lists it after a refresh. Prints the list.
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";

const { WAKEWHEN_URL: service, WAKEWHEN_API_KEY: key } = process.env;
const redirectUrl = "http://127.0.0.1:4711/callback";
const saved = {};
const keep = (name) => (value) => void (saved[name] = value);
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: "Interop", redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
  clientInformation: () => saved.client,
  saveClientInformation: keep("client"),
  tokens: () => saved.tokens,
  saveTokens: keep("tokens"),
  codeVerifier: () => saved.verifier,
  saveCodeVerifier: keep("verifier"),
  discoveryState: () => saved.discovery,
  saveDiscoveryState: keep("discovery"),
  redirectToAuthorization: keep("approveAt"),
};
const newTransport = () => new StreamableHTTPClientTransport(new URL(`${service}/mcp`), { authProvider });
const newClient = () => new Client({ name: "interop", version: "1" });

const refused = newTransport();
await newClient().connect(refused).catch((error) => {
  if (!(error instanceof UnauthorizedError)) throw error;
});

// What the browser and the console do.
const request = (await fetch(saved.approveAt, { redirect: "manual" })).headers.get("Location").split("/").at(-1);
const approval = { method: "POST", headers: { Authorization: `Bearer ${key}` } };
const answer = await (await fetch(`${service}/v1/authorizations/${request}/approve`, approval)).json();
await refused.finishAuth(new URL(answer.redirectUrl).searchParams);

const client = newClient();
await client.connect(newTransport());
await client.callTool({ name: "monitor_start", arguments: { name: "signed-in", script: "1" } });
saved.tokens = { ...saved.tokens, access_token: "expired" };
console.log(JSON.stringify((await client.callTool({ name: "monitor_list", arguments: {} })).structuredContent));
await client.close();
