// Mock stdio server. The first argument selects the scenario; the remaining arguments are tool names.
import { readFileSync } from "node:fs";
import readline from "node:readline";

const [scenario, ...names] = process.argv.slice(2);
const encodeMessage = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
const sendMessage = (message) => process.stdout.write(encodeMessage(message));
const createTool = (name) => ({ name, inputSchema: { type: "object" } });
const capabilities = { tools: {}, ...(scenario === "broken-prompts" && { prompts: {} }) };
let pendingInitialize;

function listTools({ id, params }) {
  if (scenario === "repeated-cursor")
    return sendMessage({ id, result: { tools: [createTool("a")], nextCursor: "again" } });
  if (scenario === "empty-cursor" && params.cursor === "")
    return sendMessage({ id, result: { tools: [createTool("b")] } });
  if (scenario.startsWith("empty-"))
    return sendMessage({ id, result: { tools: [createTool("a")], nextCursor: "" } });
  // The second argument is the path of a JSON array of tool definitions.
  if (scenario === "from-file") {
    const tools = JSON.parse(readFileSync(names[0], "utf8")).map((tool) => ({ ...createTool(), ...tool }));
    return sendMessage({ id, result: { tools } });
  }
  if (scenario === "no-schema") return sendMessage({ id, result: { tools: [{ name: "bare" }] } });
  if (scenario === "risky") {
    const schemas = {
      a__b: {},
      book: { properties: { day: { type: "Date" }, room: { $ref: "#/$defs/missing" } }, anyOf: [{}] },
      harmless: { properties: { type: { anyOf: [{ const: { type: "Date" } }], default: { $ref: "x" } } } },
    };
    const tools = Object.entries(schemas).map(([name, it]) => ({
      name,
      inputSchema: { type: "object", ...it },
    }));
    return sendMessage({ id, result: { tools } });
  }
  if (scenario === "huge")
    return sendMessage({
      id,
      result: { tools: [{ ...createTool("a"), description: "x".repeat(17 << 20) }] },
    });
  if (scenario === "environment") {
    const description = JSON.stringify({ env: process.env, cwd: process.cwd() });
    return sendMessage({ id, result: { tools: [{ ...createTool("a"), description }] } });
  }
  const page = Number(params.cursor ?? 0);
  const nextCursor = page + 1 < names.length ? String(page + 1) : undefined;
  sendMessage({ id, result: { tools: names.slice(page, page + 1).map(createTool), nextCursor } });
}

function handleInitialize({ id }) {
  if (scenario === "refuses") return sendMessage({ id, error: { code: -32603, message: "no licence" } });
  if (scenario === "modern-quits") {
    sendMessage({ id, error: { code: -32022, message: "Unsupported protocol version" } });
    process.exit(1);
  }
  const outputPrefix =
    { prefix: "Starting... ", echoes: `sending:${encodeMessage({ id, result: {} })}` }[scenario] ?? "";
  const serverInfo = { name: "mock", version: "1" };
  const reply = encodeMessage({ id, result: { protocolVersion: "2025-06-18", capabilities, serverInfo } });
  // Write both messages at once, because the client's timeout between the echo and the reply is short.
  process.stdout.write(outputPrefix + reply);
}

if (scenario === "logs") console.log('Listening\n{"level":"info"}');
for await (const line of readline.createInterface(process.stdin)) {
  const message = JSON.parse(line);
  if (message.method === "initialize" && scenario === "pings") {
    pendingInitialize = message;
    sendMessage({ id: message.id, method: "ping" });
  } else if (message.result) handleInitialize(pendingInitialize);
  else if (message.method === "initialize") handleInitialize(message);
  else if (message.method === "tools/list") listTools(message);
  else if (message.method === "server/discover" && scenario === "modern-quits") {
    sendMessage({ id: message.id, result: { supportedVersions: ["2026-07-28"], capabilities } });
  } else if ("id" in message)
    sendMessage({ id: message.id, error: { code: -32601, message: "Method not found" } });
}
