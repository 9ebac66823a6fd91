import assert from "node:assert/strict";
import { GLOBAL_CONFIG, PROJECT_CONFIG, testWindow, formatConfig } from "./harness/index.ts";

const createSearchEntry = (version: string) => ({ command: "node", args: [`search-${version}`] });
const files = {
  [GLOBAL_CONFIG]: formatConfig({
    search: createSearchEntry("old"),
    time: { command: "node", args: ["time"] },
  }),
  [PROJECT_CONFIG]: formatConfig({ search: createSearchEntry("new") }),
};

testWindow("displays the project entry's precedence and the differing fields", { files }, async ({ app }) => {
  await app.waitForText(/search Project.* node search- ?new search Global overridden.* time Global/);
  await app.waitForText("Overrides the global entry. They differ in 1 field.");
  await app.clickControls("Compare with global");
  await app.waitForText(/Field Project Global .*search-new.*search-old/);
  await app.clickControls(/^search Global overridden/);
  await app.waitForText("Overridden by the project entry");
});

testWindow(
  "offers to disable both entries when disabling an overriding entry",
  { files },
  async ({ app, home, waitForFile }) => {
    await app.clickControls("search, project", "Switch off both");
    await app.waitForText(/~\/.cursor\/mcp.json.*disabledMcpServers.*Switch off both/);
    await app.clickControls("Switch off");
    await app.waitForText("1 on, 2 off");
    for (const file of [GLOBAL_CONFIG, PROJECT_CONFIG]) {
      const { mcpServers, disabledMcpServers } = JSON.parse(home.readFile(file));
      assert.deepEqual([mcpServers.search, Object.keys(disabledMcpServers)], [undefined, ["search"]]);
    }
    await app.waitForText("Switched");
    await app.pressKeys("Ctrl+z");
    await waitForFile(GLOBAL_CONFIG, files[GLOBAL_CONFIG]);
    await waitForFile(PROJECT_CONFIG, files[PROJECT_CONFIG]);
  },
);

testWindow(
  "toggles and overrides a server without a dialog",
  { files },
  async ({ app, home, waitForFile }) => {
    await app.clickControls("time, global");
    await app.waitForText("1 on, 1 overridden, 1 off");
    await app.clickControls("time, global");
    await app.waitForText("2 on, 1 overridden");
    await app.clickControls(/^time Global/);
    await app.waitForValue("Arguments 1", "time");
    await app.clickControls("More", "Override in this project");
    await waitForFile(
      PROJECT_CONFIG,
      formatConfig({ search: createSearchEntry("new"), time: { command: "node", args: ["time"] } }),
    );
    await app.waitForText("Overrides the global entry. They are the same.");
    assert.deepEqual(Object.keys(JSON.parse(home.readFile(GLOBAL_CONFIG)).mcpServers), ["search", "time"]);
  },
);

const manyServers = Object.fromEntries(
  Array.from({ length: 1000 }, (_, index) => [`server-${1000 + index}`, createSearchEntry(`${index}`)]),
);

testWindow(
  "virtualizes a long list and supports keyboard navigation and filtering",
  { files: { [GLOBAL_CONFIG]: formatConfig(manyServers) } },
  async ({ app }) => {
    await app.waitForText("1000 on");
    assert.ok((await app.executeScript<number>("return document.querySelectorAll('li').length")) < 30);
    await app.pressKeys("Down", "Down", "Down", "Up");
    await app.waitForFocus(/^server-1002 Global/);
    await app.waitForValue("Arguments 1", "search-2");
    await app.pressKeys("End");
    await app.waitForValue("Arguments 1", "search-999");
    await app.pressKeys("Ctrl+f");
    await app.waitForFocus("Filter servers");
    await app.typeText("server-1500");
    await app.waitForText("1 of 1000");
    await app.pressKeys("Enter");
    await app.waitForValue("Arguments 1", "search-500");
  },
);
