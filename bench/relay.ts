import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, request as post } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import type { TestHome } from "../tests/e2e/harness/test_home.ts";
import { MCPDESK } from "./hyperfine.ts";
import { computeMedian, formatMs, printRow, printTableHeader } from "./report.ts";

export async function benchmarkRelay(home: TestHome) {
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const { id } = JSON.parse(body || "{}") as { id?: number };
    response
      .setHeader("content-type", "application/json")
      .end(JSON.stringify({ jsonrpc: "2.0", id, result: {} }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
  const child = spawn(MCPDESK, ["run", "--remote"], { env: { ...home.env, MCPDESK_URL: url } });
  const replies = createInterface(child.stdout);
  const durations = { direct: [] as number[], relayed: [] as number[] };
  for (let id = 0; id < 1000; id++) {
    const call = JSON.stringify({ jsonrpc: "2.0", id, method: "ping" });
    let start = performance.now();
    await once(post(url, { method: "POST" }, (response) => response.resume()).end(call), "close");
    durations.direct.push(performance.now() - start);
    start = performance.now();
    child.stdin.write(`${call}\n`);
    await once(replies, "line");
    durations.relayed.push(performance.now() - start);
  }
  child.stdin.end();
  await once(child, "exit");
  server.close().closeAllConnections();
  printTableHeader("One call", "Direct", "Through the relay");
  printRow(
    "`ping` on loopback",
    formatMs(computeMedian(durations.direct)),
    formatMs(computeMedian(durations.relayed)),
  );
}
