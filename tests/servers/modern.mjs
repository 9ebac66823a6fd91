// A server on the official SDK that supports only revision 2026-07-28. Usage: node modern.mjs stdio|http
// With http it prints its port, and serves any path until stdin closes.
import http from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { listenOnLoopback } from "./listen.mjs";

const createTextResult = (value) => ({ content: [{ type: "text", text: value }] });

function createMcpServer() {
  const server = new McpServer({ name: "modern", version: "2.0.0" });
  server.registerTool(
    "echo",
    { description: "Says it again", inputSchema: z.object({ message: z.string().describe("What to say") }) },
    ({ message }) => createTextResult(message),
  );
  server.registerTool(
    "locate",
    { inputSchema: z.object({ region: z.string().meta({ "x-mcp-header": "Region" }) }) },
    ({ region }) => createTextResult(`in ${region}`),
  );
  server.registerPrompt("greet", {}, () => ({
    messages: [{ role: "user", content: { type: "text", text: "Hello" } }],
  }));
  server.registerResource("note", "demo://note", {}, (uri) => ({
    contents: [{ uri: uri.href, text: "A note" }],
  }));
  return server;
}

if (process.argv[2] === "stdio") {
  serveStdio(createMcpServer, { legacy: "reject" });
} else {
  listenOnLoopback();
  http.createServer(toNodeHandler(createMcpHandler(createMcpServer, { legacy: "reject" }))).listen();
}
