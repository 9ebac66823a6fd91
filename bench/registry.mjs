// A mock registry on loopback that returns a full page for every search. Prints its port.
import { createServer } from "node:http";

const createRegistryEntry = (index) => ({
  name: `com.example/notes-${index}`,
  description: "Reads and writes notes",
  version: "1.0.0",
  remotes: [{ type: "streamable-http", url: `https://example.com/${index}/mcp` }],
});
const page = JSON.stringify({
  servers: Array.from({ length: 30 }, (_, index) => ({ server: createRegistryEntry(index) })),
});

const server = createServer((_, response) => response.end(page));
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
