// Copies, promotes and pushes down a server across projects.
import assert from "node:assert/strict";
import { join } from "node:path";
import { BIN_DIRECTORY, GLOBAL_CONFIG, PROJECT_CONFIG, formatConfig, testWindow } from "./harness/index.ts";
import type { TestHome } from "./harness/test_home.ts";

const [original, empty] = [formatConfig({ api: { command: "node" } }), formatConfig({})];
const getConfigPath = (name: string) => `code/${name}/.cursor/mcp.json`;
const files = {
  [getConfigPath("one")]: empty,
  [getConfigPath("two")]: empty,
  [getConfigPath("drifted")]: formatConfig({ api: { command: "deno" } }),
};
const prepare = (home: TestHome) =>
  void home.runCommand(join(BIN_DIRECTORY, "mcpdesk"), ["projects", "add", home.resolvePath("code")]);

testWindow(
  "copies a server to a filtered project, and promotes the identical copies",
  { files: { ...files, [PROJECT_CONFIG]: original }, prepare },
  async ({ app, home }) => {
    await app.clickControls("More", "Copy to projects…");
    await app.waitForDialogText("Has a different entry");
    await app.assertAccessible();
    await app.fillField("Filter projects", "code/one");
    await app.clickControls("Select all", "Preview…");
    await app.waitForText("Copy api to the project ~/code/one");
    await app.pressKeys("Enter");
    await app.waitForText("Copied api");
    assert.match(home.readFile(getConfigPath("one")), /"api"/);

    await app.clickControls("More", "Promote to global…", "Preview…");
    await app.waitForText("as does any that you open later: ~/code/two.");
    await app.clickControls("Promote");
    await app.waitForText("Promoted api");
    const holders = [GLOBAL_CONFIG, PROJECT_CONFIG, ...Object.keys(files)].filter((file) =>
      home.readFile(file).includes('"api"'),
    );
    assert.deepEqual(holders, [GLOBAL_CONFIG, getConfigPath("drifted")]);
  },
);

testWindow(
  "keeps a global server out of the open project with one undo step",
  { files: { ...files, [GLOBAL_CONFIG]: original }, prepare },
  async ({ app, home, waitForFile }) => {
    await app.clickControls("More", "Keep out of this project…");
    await app.waitForDialogText("2 selected");
    await app.clickControls("Preview…");
    await app.waitForText("api will no longer be in");
    await app.pressKeys("Enter");
    await app.waitForText("Moved api to 2 projects");
    assert.match(home.readFile(getConfigPath("two")), /"api"/);
    await app.clickControls("Undo");
    await waitForFile(GLOBAL_CONFIG, original);
    await waitForFile(getConfigPath("two"), empty);
  },
);

const offEntry = { notes: { command: "node" } };

testWindow(
  "switches on the override of a global server that is off",
  { files: { [GLOBAL_CONFIG]: formatConfig(offEntry).replace("mcpServers", "disabledMcpServers") } },
  async ({ app, waitForFile }) => {
    await app.clickControls("More", "Override in this project");
    await waitForFile(PROJECT_CONFIG, formatConfig(offEntry));
  },
);
