// Mock HTTP server. The first path segment selects the scenario.
// Prints its port, and serves until stdin closes. GET /seen returns the received requests.
// Usage: node mock-http.mjs [KEY_FILE CERTIFICATE_FILE]
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import { listenOnLoopback } from "./listen.mjs";

const receivedRequests = [];
const sessions = new Map();
const droppedOnce = new Set();
let sessionCount = 0;
let interruptedRequestId;

const encodeMessage = (message) => JSON.stringify({ jsonrpc: "2.0", ...message });
const sendJson = (response, value, status = 200, headers = {}) =>
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));
const openStream = (response) =>
  response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
const sendEvent = (response, message) => response.write(`data: ${encodeMessage(message)}\n\n`);

function createResult({ method, params }, session) {
  if (method === "initialize") {
    return {
      protocolVersion: "2025-06-18",
      capabilities: { tools: {} },
      serverInfo: { name: "mock", version: "1" },
    };
  }
  if (method === "tools/list") return { tools: [{ name: "one", inputSchema: { type: "object" } }] };
  return { session, params };
}

// Streamable HTTP with sessions. The JSON-RPC method selects the connection behaviour to simulate.
function handleStreamableHttp({ request, response, message }) {
  let session = request.headers["mcp-session-id"];
  if (message?.method === "initialize") sessions.set((session = String(++sessionCount)), undefined);
  const modern = request.headers["mcp-method"];
  if (!modern && !sessions.has(session)) return response.writeHead(404).end();
  if (request.method === "DELETE") return response.end();
  if (request.method === "GET") {
    openStream(response);
    if (request.headers["last-event-id"] === "7")
      return sendEvent(response, { id: interruptedRequestId, result: { resumed: true } });
    sessions.set(session, response);
    return sendEvent(response, { method: "listening", params: { session } });
  }
  if (!("id" in message && message.method)) return response.writeHead(202).end();
  switch (message.method) {
    case "expire":
      sessions.delete(session);
      break;
    case "close-listener":
      sessions.get(session).destroy();
      break;
    case "resources/read":
      if (droppedOnce.has(message.id)) break;
      droppedOnce.add(message.id);
      return response.destroy();
    case "unknown":
      return sendJson(
        response,
        { jsonrpc: "2.0", id: message.id, error: { code: -32601, message: "No" } },
        404,
      );
    case "drop":
      return response.destroy();
    case "hang":
      openStream(response);
      response.on("close", () => receivedRequests.push({ method: "closed" }));
      return sendEvent(response, { method: "hanging" });
    case "interrupt":
      interruptedRequestId = message.id;
      openStream(response);
      return response.end("id: 7\nretry: 10\ndata:\n\n");
    case "large":
      return sendJson(response, { jsonrpc: "2.0", id: message.id, result: { text: "x".repeat(1 << 20) } });
    case "large-event":
      openStream(response);
      sendEvent(response, { id: message.id, result: { text: "x".repeat(1 << 20) } });
      return response.end();
    case "tools/list":
      if (!message.params?.tools) break;
      return sendJson(response, {
        jsonrpc: "2.0",
        id: message.id,
        result: { tools: message.params.tools, nextCursor: "2" },
      });
    case "odd":
      return response.end(
        `{\n"id": ${message.id},\r\n"result": {"n": 1.10e400, "s": "\\ud800"}, "jsonrpc": "2.0"}`,
      );
  }
  sendJson(
    response,
    { jsonrpc: "2.0", id: message.id, result: createResult(message, session) },
    200,
    session && { "mcp-session-id": session },
  );
}

function handleSse({ request, response, message, url }) {
  if (request.method === "GET") {
    sessions.set(String(++sessionCount), response);
    openStream(response);
    return response.write(
      `event: endpoint\ndata: ${url.searchParams.get("to") ?? ""}/sse?session=${sessionCount}\n\n`,
    );
  }
  const session = url.searchParams.get("session");
  if (!session) return response.writeHead(405).end();
  response.writeHead(202).end();
  if (message.method === "drop") sessions.get(session).destroy();
  else if ("id" in message)
    sendEvent(sessions.get(session), { id: message.id, result: createResult(message, session) });
}

function handleWellKnown({ response, url, parts: [document, , scenario] }) {
  const issuer = `${url.origin}/issuer/${scenario}`;
  if (!scenario || scenario === "none" || scenario === "lost") return response.writeHead(404).end();
  if (document === "oauth-protected-resource") {
    const resource =
      scenario === "other-resource" ? `${url.origin}/elsewhere` : `${url.origin}/oauth/${scenario}`;
    return sendJson(response, { resource, authorization_servers: [issuer], scopes_supported: ["read"] });
  }
  if (scenario === "no-server" || (scenario === "openid") !== (document === "openid-configuration")) {
    return response.writeHead(404).end();
  }
  sendJson(response, {
    issuer: scenario === "other-issuer" ? url.origin : issuer,
    authorization_endpoint: `${issuer}/authorize`,
    token_endpoint: `${issuer}/token`,
    registration_endpoint: scenario === "manual" ? undefined : `${issuer}/register`,
    response_types_supported: scenario === "no-response-types" ? undefined : ["code"],
    code_challenge_methods_supported: [scenario === "no-pkce" ? "plain" : "S256"],
  });
}

const routes = {
  issuer: ({ response }) => response.writeHead(404).end(),
  authorize: ({ response }) => response.writeHead(404).end(),
  mcp: handleStreamableHttp,
  sse: handleSse,
  ".well-known": handleWellKnown,
  oauth({ response, url, parts: [scenario] }) {
    const metadataParameter = `, resource_metadata="${url.origin}/.well-known/oauth-protected-resource/oauth/${scenario}"`;
    const omitsMetadata = scenario === "none" || scenario === "openid";
    response
      .writeHead(401, {
        "www-authenticate": `Basic realm="a, b", Bearer realm="x"${omitsMetadata ? "" : metadataParameter}`,
      })
      .end();
  },
  status: ({ request, response, parts: [status] }) =>
    response.writeHead(Number(status) || 404).end(`no luck with ${request.headers["x-key"]}`),
  redirect: ({ response, url }) =>
    response.writeHead(307, { location: url.searchParams.get("to") ?? url.href }).end(),
  page: ({ response }) => response.writeHead(200, { "content-type": "text/html" }).end("<!doctype html>"),
  api: ({ response }) => sendJson(response, { hello: "world" }),
  silent() {},
  "no-endpoint": ({ request, response }) =>
    request.method === "GET" ? openStream(response) : response.writeHead(405).end(),
  drop: ({ response }) => response.destroy(),
  huge: ({ response }) => sendJson(response, "x".repeat(17 << 20)),
  endless({ response }) {
    openStream(response);
    const writeChunk = () =>
      response.write(`data: ${"x".repeat(1 << 20)}\n`, (error) => error || writeChunk());
    writeChunk();
  },
};

async function handleRequest(request, response) {
  const url = new URL(request.url, `http://${request.headers.host}`);
  const [route, ...parts] = url.pathname.slice(1).split("/");
  if (route === "seen") return sendJson(response, receivedRequests);
  const body = await text(request).catch(() => null);
  // A client that times out disconnects before sending the complete body.
  if (body === null) return;
  receivedRequests.push({ method: request.method, url: request.url, headers: request.headers, body });
  routes[route]({ request, response, url, parts, message: body ? JSON.parse(body) : undefined });
}

listenOnLoopback();
const [key, cert] = process.argv.slice(2).map((file) => fs.readFileSync(file));
(key ? https.createServer({ key, cert }, handleRequest) : http.createServer(handleRequest)).listen();
