// Opens and leaves views and dialogs with the keyboard alone, and runs axe on each.
import assert from "node:assert/strict";
import { join } from "node:path";
import { sampleOptions } from "./fixtures.ts";
import type { AppDriver } from "./harness/app.ts";
import {
  BIN_DIRECTORY,
  formatConfig,
  generateToken,
  testWindow,
  waitUntil,
  type WindowOptions,
} from "./harness/index.ts";

const token = generateToken();
const otherConfig = formatConfig({ postgres: { command: "node", env: { API_TOKEN: token } } });
const options: WindowOptions = {
  files: {
    ...sampleOptions.files,
    "code/blog/.cursor/mcp.json": otherConfig,
    "code/wiki/.cursor/mcp.json": otherConfig,
  },
  prepare(home) {
    sampleOptions.prepare?.(home);
    home.runCommand(join(BIN_DIRECTORY, "mcpdesk"), ["projects", "add", home.resolvePath("code")]);
  },
};

/** Waits for the dialog with `text`, runs axe, and asserts that Escape returns the focus to `opener`. */
async function checkAndCloseDialog(app: AppDriver, text: string | RegExp, opener: string | RegExp) {
  await app.waitForDialogText(text);
  await app.assertAccessible();
  await app.pressKeys("Escape");
  await waitUntil(async () => assert.equal(await app.getText("dialog"), ""));
  await app.waitForFocus(opener);
}

testWindow("opens and leaves the dialogs of a project by keyboard", options, async ({ app }) => {
  const checkDialog = async (names: [string | RegExp, ...(string | RegExp)[]], text: string | RegExp) => {
    await app.activateControls(...names);
    await checkAndCloseDialog(app, text, names[0]);
  };
  await app.findControl("Not now");
  await checkDialog(["Command palette"], "Add server…");
  await checkDialog(["Settings"], "Theme");
  await app.pressKeys("F1");
  await checkAndCloseDialog(app, "mcpdesk manual", "Settings");
  await checkDialog(["Add server"], "Codex");
  await checkDialog([/^Project: /, "Search directories…"], "~/code");
  await app.pressKeys("Ctrl+f");
  await app.waitForFocus("Filter servers");
  await app.typeText("postgres");
  await app.pressKeys("Enter");
  await app.waitForText("postgres", "h1");
  await checkDialog(["More", "Copy to projects…"], "wiki");
  await checkDialog(["More", "Promote to global…"], "Preview…");

  await app.activateControls(/^Project: /, "Set-up checklist");
  await app.waitForText(/Set.up/, "h1");
  await app.assertAccessible();
  await app.activateControls(/^Secrets/);
  await checkDialog(["Move all…"], "Move 2 secrets");
  await checkDialog(["Rotate GITHUB_TOKEN"], "Create a new value");
  await checkDialog(["More for GITHUB_TOKEN", "Rename…"], "Rename");
});

testWindow("opens the views of All projects by keyboard", options, async ({ app }) => {
  await app.activateControls(/^Project: /, /^All projects/);
  await app.findControl(/^postgres in wiki/);
  await app.tabToControl("Filter servers");
  await app.typeText("postgres");
  await app.pressKeys("Down");
  await app.waitForFocus("postgres 2 versions");
  await app.pressKeys("Enter");
  await checkAndCloseDialog(app, "uvx", "postgres 2 versions");
  await app.pressKeys("Right", "Right", "Right", "Enter");
  await app.findControl("Back to the table");
  await app.assertAccessible();
  await app.pressKeys("Alt+Left");
  await app.waitForFocus(/^postgres in storefront/);

  // The value that two projects share counts once, in the top bar and in the list.
  await app.activateControls("Secrets 3");
  const text = await app.waitForText("In plain text 3", "main");
  assert.equal(text.match(/In plain text/g)?.length, 1);
  await app.assertAccessible();
  await app.activateControls(/^Problems/);
  await app.waitForText("These packages have no exact version");
  await app.assertAccessible();
  await app.activateControls("History");
  await app.waitForText("No changes");
  await app.assertAccessible();
});
