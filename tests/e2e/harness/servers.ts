// Helpers that run the MCP servers of tests/servers over stdio or on loopback.
import { once } from "node:events";
import { join } from "node:path";
import type { TestHome } from "./test_home.ts";

export const getServerScript = (name: string) => join(import.meta.dirname, "../../servers", name);

export const createNodeEntry = (name: string, ...args: string[]) => ({
  command: "node",
  args: [getServerScript(name), ...args],
});

/** Starts the server script `name` and resolves to its HTTP origin. */
export async function startHttpServer(home: TestHome, name: string, ...args: string[]) {
  const [port] = await once(
    home.spawnProcess(process.execPath, [getServerScript(name), ...args]).stdout,
    "data",
  );
  return `http://127.0.0.1:${String(port).trim()}`;
}
