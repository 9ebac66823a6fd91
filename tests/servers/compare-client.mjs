// An official SDK client that calls a server and prints the results as deterministic JSON.
// Usage: node compare-client.mjs [--modern] [--header 'Name: value']... URL
//        node compare-client.mjs [--modern] -- COMMAND ARG...
// A URL that ends in /sse is called over HTTP+SSE. COMMAND inherits this process's environment.
import { parseArgs } from "node:util";
import { Client, SSEClientTransport, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { modern: { type: "boolean" }, header: { type: "string", multiple: true, default: [] } },
});

function createTransport([first, ...args]) {
  if (process.argv.includes("--"))
    return new StdioClientTransport({ command: first, args, env: process.env });
  const headers = Object.fromEntries(values.header.map((header) => header.split(/:\s*(.*)/s, 2)));
  const Transport = first.endsWith("/sse") ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Transport(new URL(first), { requestInit: { headers } });
}

const client = new Client(
  { name: "compare-client", version: "1.0.0" },
  {
    capabilities: { sampling: {} },
    versionNegotiation: { mode: values.modern ? { pin: "2026-07-28" } : "legacy" },
  },
);
client.setRequestHandler("sampling/createMessage", () => ({
  model: "none",
  role: "assistant",
  content: { type: "text", text: "sampled by the client" },
}));
const transport = createTransport(positionals);
await client.connect(transport);

// Recorded at the transport: the SDK drops a progress notification received in the same chunk as its reply.
const progress = [];
const handleMessage = transport.onmessage;
transport.onmessage = (message, ...rest) => {
  if (message.method === "notifications/progress") progress.push(message.params.progress);
  handleMessage(message, ...rest);
};

const captureError = (promise) => promise.catch((error) => ({ code: error.code, message: error.message }));
const callTool = (name, args, options) => captureError(client.callTool({ name, arguments: args }, options));
const { tools } = await client.listTools();
const { prompts } = await client.listPrompts();
const { resources } = await client.listResources();
const callToolIfListed = (name, ...rest) =>
  tools.some((tool) => tool.name === name) ? callTool(name, ...rest) : null;

const results = {
  server: client.getServerVersion(),
  tools,
  prompts,
  resources,
  prompt: await captureError(client.getPrompt({ name: prompts[0].name })),
  resource: await captureError(client.readResource({ uri: resources[0].uri })),
  concurrent: await Promise.all(
    Array.from({ length: 20 }, (_, n) => callTool("echo", { message: `${n} é\n世界 "🙂"` })),
  ),
  unknownTool: await callTool("no-such-tool", {}),
  image: await callToolIfListed("get-tiny-image", {}),
  mirroredHeader: await callToolIfListed("locate", { region: " Zürich" }),
  sampling: await callToolIfListed("trigger-sampling-request", { prompt: "Hello" }),
  long: await callToolIfListed(
    "trigger-long-running-operation",
    { duration: 0.15, steps: 3 },
    { onprogress() {} },
  ),
  progress,
};
await client.close();
console.log(JSON.stringify(results, null, 2));
