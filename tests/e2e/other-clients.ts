import assert from "node:assert/strict";
import { GLOBAL_CONFIG, formatConfig, generateToken, testWindow } from "./harness/index.ts";

const token = generateToken();

testWindow(
  "shows another client's drift masked, and imports its server",
  {
    files: {
      [GLOBAL_CONFIG]: formatConfig({ api: { command: "node", args: ["new.js"] } }),
      ".claude.json": formatConfig({
        api: { command: "node", args: ["old.js"], env: { API_TOKEN: token } },
        notes: { type: "http", url: "https://example.com/mcp" },
      }),
      ".codex/config.toml": "[mcp_servers.broken",
    },
  },
  async ({ app, home }) => {
    await app.clickControls(/^Project/, /^All projects/, /^Other clients and plugins/);
    await app.waitForText("config.toml is unreadable");
    await app.assertAccessible();
    await app.clickControls(/^api\sof Claude Code/);
    await app.waitForText("is a secret in plaintext");
    await app.waitForText("new.js", "dialog");
    await app.assertAccessible();
    assert.ok(!(await app.getPageSource()).includes(token));
    await app.clickControls("Close", /^notes\sof Claude Code/, "Import…", "Save");
    await app.waitForText("Added notes");
    assert.equal(JSON.parse(home.readFile(GLOBAL_CONFIG)).mcpServers.notes.url, "https://example.com/mcp");
  },
);

testWindow(
  "shares an entry in another client's dialect",
  { files: { [GLOBAL_CONFIG]: formatConfig({ api: { command: "node", env: { API_TOKEN: token } } }) } },
  async ({ app }) => {
    await app.clickControls(/^api .*Global/, "More", "Share…");
    await app.focusControl(/^Client/);
    await app.typeText("Cod");
    await app.waitForText("TOML for ~/.codex/config.toml");
    await app.waitForText('env_vars = ["API_TOKEN"]');
    await app.assertAccessible();
    assert.ok(!(await app.getPageSource()).includes(token));
  },
);
