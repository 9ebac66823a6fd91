// The `SuggestedAction` of an error, a finding or a probe report renders as a button that executes it.
import assert from "node:assert/strict";
import { join } from "node:path";
import { BIN_DIRECTORY, GLOBAL_CONFIG, formatConfig, testWindow } from "./harness/index.ts";

const cli = join(BIN_DIRECTORY, "mcpdesk");
const original = formatConfig({ api: { command: "node" } });

testWindow(
  "restores from the toast of a conflicting undo",
  { files: { [GLOBAL_CONFIG]: original } },
  async ({ app, home, waitForFile }) => {
    home.runCommand(cli, ["set", "api", "command", "deno"]);
    home.runCommand(cli, ["set", "api", "command", "bun"]);
    await app.clickControls("History");
    await app.waitForText("Change 2 ·");
    await app.executeScript("[...document.querySelectorAll('[aria-label^=Undo]')].at(-1).click()");
    await app.clickControls("Restore to before change 1…", "Restore");
    await waitForFile(GLOBAL_CONFIG, original);
  },
);

testWindow(
  "opens the Add dialog from a finding that advises importing",
  { files: { [GLOBAL_CONFIG]: `// A comment\n${original}` } },
  async ({ app }) => {
    await app.clickControls(/^Problems/, "Add server…");
    await app.waitForDialogText("Import from another client");
    await app.clickControls("Cancel");
    await app.waitForFocus("Add server…");
  },
);

testWindow(
  "navigates to the finding from a probe whose launcher has moved",
  {
    files: {
      [GLOBAL_CONFIG]: formatConfig({ api: { command: "/missing/mcpdesk", args: ["run", "--", "node"] } }),
    },
  },
  async ({ app }) => {
    await app.clickControls("Test");
    assert.doesNotMatch(await app.waitForText("The test failed"), /mcpdesk check/);
    await app.clickControls("Go to Problems");
    await app.waitForText(/1 warning api .*mcpdesk executable was not found at the path/i);
  },
);
