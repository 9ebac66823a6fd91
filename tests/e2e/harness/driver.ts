// Starts WebKitWebDriver and sends WebDriver requests.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import { waitUntil } from "./wait.ts";
import { BIN_DIRECTORY, type TestHome } from "./test_home.ts";

const REQUEST_TIMEOUT_MS = 180_000;

/** Starts the application with `args` and resolves to the WebDriver session URL. */
export async function startSession(home: TestHome, args: string[]) {
  const driver = await waitUntil(() => startDriver(home));
  const alwaysMatch = {
    "webkitgtk:browserOptions": { binary: join(BIN_DIRECTORY, "mcpdesk-app"), args },
    timeouts: { script: REQUEST_TIMEOUT_MS },
  };
  const { sessionId } = await sendRequest<{ sessionId: string }>(`${driver}/session`, {
    capabilities: { alwaysMatch },
  });
  return `${driver}/session/${sessionId}`;
}

/** WebKitWebDriver cannot bind an ephemeral port, and exits if another process binds `port` first. */
async function startDriver(home: TestHome) {
  const portListener = createServer().listen(0, "127.0.0.1");
  await once(portListener, "listening");
  const { port } = portListener.address() as AddressInfo;
  await once(portListener.close(), "close");

  const env = { ...home.env, TAURI_WEBVIEW_AUTOMATION: "true" };
  const child = home.spawnProcess("WebKitWebDriver", [`--port=${port}`], env);
  const address = `http://127.0.0.1:${port}`;
  await waitUntil(() => child.exitCode ?? sendRequest(`${address}/status`));
  assert.equal(child.exitCode, null, `WebKitWebDriver exited with status ${child.exitCode} on port ${port}`);
  return address;
}

export async function sendRequest<T>(url: string, body?: object) {
  const response = await fetch(url, {
    ...(body && { method: "POST", body: JSON.stringify(body) }),
    signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
  });
  const { value } = (await response.json()) as { value: T };
  assert.ok(response.ok, JSON.stringify(value));
  return value;
}
