// Mock stdio server for tool calls. Appends its process id and each received method to the file `MOCK_LOG`.
import { appendFileSync } from "node:fs";
import readline from "node:readline";

const sendMessage = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const createTextResult = (text) => ({ content: [{ type: "text", text }] });
const createTool = (name, rest) => ({
  name,
  inputSchema: { type: "object" },
  annotations: { readOnlyHint: true },
  ...rest,
});
const countSchema = { type: "object", properties: { count: { type: "integer" } }, required: ["count"] };
const tools = [
  ...["leak", "fail", "hang", "exit", "ask", "reply", "echo", "reject"].map((name) => createTool(name)),
  createTool("counts", { outputSchema: { type: "object", additionalProperties: { type: "integer" } } }),
  createTool("erase", { annotations: { destructiveHint: true } }),
  createTool("count", { inputSchema: countSchema, outputSchema: { ...countSchema, maxProperties: 1 } }),
];
const pendingRequests = new Map();

const preserveLargeNumber = (_key, value, { source }) =>
  typeof value === "number" && value > Number.MAX_SAFE_INTEGER ? JSON.rawJSON(source) : value;

function requestFromClient(method) {
  sendMessage({ id: method, method, params: {} });
  return new Promise((resolve) => pendingRequests.set(method, resolve));
}

const toolHandlers = {
  leak() {
    const token = process.env.API_TOKEN;
    const escaped = token.replace(/./g, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`);
    return {
      ...createTextResult(`\x1b[31m<b>${token}</b> "${escaped}"`),
      structuredContent: { [token]: [token] },
    };
  },
  fail: () => ({ ...createTextResult("Invalid key"), isError: true }),
  hang: () => new Promise(() => {}),
  exit: () => process.exit(3),
  ask: async () =>
    createTextResult(
      JSON.stringify(await Promise.all(["roots/list", "elicitation/create"].map(requestFromClient))),
    ),
  reply: (result) => JSON.parse(result.json, preserveLargeNumber),
  echo: (_, line) => createTextResult(line),
  erase: () => createTextResult(`Erased by ${process.pid}`),
  counts: () => ({
    content: [],
    structuredContent: { [process.env.API_TOKEN]: "", [process.env.DB_PASSWORD]: "" },
  }),
  count: (structuredContent) => ({ content: [], structuredContent }),
};
const methodHandlers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "tools", version: "1" },
  }),
  "tools/list": () => ({ tools }),
  "tools/call": (params, line) => toolHandlers[params.name](params.arguments, line),
};

readline.createInterface(process.stdin).on("line", async (line) => {
  const { id, method, params, result } = JSON.parse(line, preserveLargeNumber);
  appendFileSync(process.env.MOCK_LOG, `${process.pid} ${method}\n`);
  if (result) pendingRequests.get(id)(result);
  else if (params?.name === "reject") sendMessage({ id, error: params.arguments });
  else if (id !== undefined) sendMessage({ id, result: await methodHandlers[method](params, line) });
});
