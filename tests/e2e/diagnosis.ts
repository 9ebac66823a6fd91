import { GLOBAL_CONFIG, testWindow, formatConfig } from "./harness/index.ts";
import { startHttpServer } from "./harness/servers.ts";

testWindow("names the cause of a failed test and applies its fix", {}, async ({ app, home, waitForFile }) => {
  const origin = await startHttpServer(home, "mock-http.mjs");
  const board = {
    command: "node",
    args: ["-e", "console.error('EADDRINUSE :::3456'); process.exitCode = 1"],
  };
  const formatServers = (path: string) => formatConfig({ board, wiki: { url: origin + path } });
  home.writeFile(GLOBAL_CONFIG, formatServers("/api"));
  await app.clickControls(/^board Global/, "Test");
  await app.waitForText(/already using the server's port 3456.*EADDRINUSE :::3456.*Next: Stop the process/);
  await app.clickControls(/^wiki Global/, "Test");
  await app.waitForText("The URL has the wrong path");
  await app.assertAccessible();
  await app.clickControls("Use the URL that answers", "Save");
  await waitForFile(GLOBAL_CONFIG, formatServers("/mcp"));
  await app.clickControls("Test again");
  await app.waitForText("Tools 1 one");
});
