// Undo and restore, from the toast and from the History view.
import assert from "node:assert/strict";
import { join } from "node:path";
import {
  waitUntil,
  PROJECT_DIRECTORY,
  GLOBAL_CONFIG,
  generateToken,
  BIN_DIRECTORY,
  PROJECT_CONFIG,
  testWindow,
  formatConfig,
} from "./harness/index.ts";

const cli = join(BIN_DIRECTORY, "mcpdesk");
const original = formatConfig({ api: { command: "node", env: { LEVEL: "info" } } });
const files = { [GLOBAL_CONFIG]: original };

testWindow("reverts a form save after the entry has moved", { files }, async ({ app, home }) => {
  await app.clickControls("More", "Rename");
  await app.fillField("Name", "wiki");
  await app.fillField("Value of LEVEL", "debug");
  await app.clickControls("Save", "Dismiss");
  home.runCommand(cli, ["disable", "wiki"]);
  home.runCommand(cli, ["move", "wiki", "--to", "project", "--project", home.resolvePath(PROJECT_DIRECTORY)]);
  await app.clickControls("History", "Undo: Rename api to wiki");
  await app.waitForText('Undid "Rename api to wiki"');
  const disabledMcpServers = { api: { command: "node", env: { LEVEL: "info" } } };
  assert.deepEqual(JSON.parse(home.readFile(PROJECT_CONFIG)), { disabledMcpServers });
  assert.deepEqual(JSON.parse(home.readFile(GLOBAL_CONFIG)), { mcpServers: {} });
});

testWindow("reports the change that blocks an undo and restores both files", { files }, async (fixture) => {
  const { app, home, waitForFile } = fixture;
  home.runCommand(cli, ["set", "api", "command", "deno"]);
  home.runCommand(cli, ["move", "api", "--to", "project", "--project", home.resolvePath(PROJECT_DIRECTORY)]);
  home.runCommand(cli, ["set", "api", "command", "bun", "--project", home.resolvePath(PROJECT_DIRECTORY)]);
  home.runCommand(cli, ["add", "wiki", "--", "node"]);
  await app.clickControls("History");
  await app.waitForText("Add wiki");
  await app.executeScript("[...document.querySelectorAll('[aria-label^=Undo]')].at(-1).click()");
  await app.waitForText("change 3 (Set command of api)");
  await app.waitForText("Change 3 ·");
  assert.doesNotMatch(await app.getText(), /mcpdesk history/);
  await app.clickControls("Dismiss");
  await app.executeScript("[...document.querySelectorAll('[aria-label^=Restore]')].at(-1).click()");
  await app.waitForDialogText("This removes what was added since: wiki (global).");
  await app.clickControls("Restore");
  await waitForFile(GLOBAL_CONFIG, original);
  await app.waitForText("Undone");
  assert.throws(() => home.readFile(PROJECT_CONFIG), { code: "ENOENT" });
});

const token = generateToken();
const withToken = formatConfig({ api: { command: "node", env: { API_TOKEN: token } } });

testWindow(
  "deletes a removed token from disk and restores it on Undo",
  { files: { [GLOBAL_CONFIG]: withToken } },
  async ({ app, home, waitForFile, findFilesContaining }) => {
    await app.clickControls("More", "Remove");
    await app.waitForText("Removed api");
    assert.deepEqual(await findFilesContaining(token), []);
    await app.clickControls("Undo");
    await waitForFile(GLOBAL_CONFIG, withToken);

    const otherToken = generateToken();
    home.runCommand(cli, ["set", "api", "env.API_TOKEN", otherToken]);
    home.writeFile(GLOBAL_CONFIG, original);
    await waitUntil(async () => assert.deepEqual(await findFilesContaining(otherToken), []));
  },
);

testWindow(
  "confirms a move that affects other projects or relative paths",
  { files: { [GLOBAL_CONFIG]: formatConfig({ api: { command: "node", args: ["tools/server.mjs"] } }) } },
  async ({ app }) => {
    await app.clickControls("More", "Move to this project");
    await app.waitForDialogText("Your other projects will no longer have api.");
    await app.waitForDialogText("the relative path in args.0 points elsewhere");
  },
);

testWindow(
  "confirms an undo that restores an entry whose stored secret was deleted",
  { files: { [GLOBAL_CONFIG]: withToken } },
  async ({ app, home }) => {
    home.runCommand(cli, ["secrets", "move", "--yes"]);
    home.runCommand(cli, ["remove", "api"]);
    home.runCommand(cli, ["secrets", "forget", "--yes"]);
    await app.clickControls("History", "Undo: Remove api");
    await app.waitForDialogText("There is no value for env.API_TOKEN of api");
  },
);
