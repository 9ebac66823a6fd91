// The reference server. Usage: node everything.mjs stdio|streamableHttp|sse
// The HTTP transports print their port, and serve /mcp or /sse until stdin closes.
import { listenOnLoopback } from "./listen.mjs";

const transport = process.argv[2];
if (transport !== "stdio") listenOnLoopback();
await import(`@modelcontextprotocol/server-everything/dist/transports/${transport}.js`);
