// Concurrent writes to one config file by several processes.
import assert from "node:assert/strict";
import { once } from "node:events";
import { join } from "node:path";
import type { TestHome } from "./harness/test_home.ts";
import { GLOBAL_CONFIG, BIN_DIRECTORY, testWindow, formatConfig, withWindow } from "./harness/index.ts";

const cli = join(BIN_DIRECTORY, "mcpdesk");
const formatEnvConfig = (FIRST: string, SECOND: string, CLI: string, EDITOR: string) =>
  formatConfig({ api: { command: "node", env: { FIRST, SECOND, CLI, EDITOR } } });
const files = { [GLOBAL_CONFIG]: formatEnvConfig("0", "0", "0", "editor-0") };

/**
 * Returns options for a second instance that shares the `home` directory but has its own display and D-Bus
 * session. On the same bus, the second instance would only focus the first.
 */
const createSharedHomeOptions = (home: TestHome) => ({
  project: false,
  prepare: (other: TestHome) => (other.env.HOME = home.root),
});

testWindow(
  "preserves concurrent edits of one entry by two windows, the CLI and an editor",
  { files, project: false },
  ({ app: first, home, waitForFile }) =>
    withWindow(createSharedHomeOptions(home), async ({ app: second }) => {
      const windows = Object.entries({ FIRST: first, SECOND: second });

      for (const round of ["1", "2", "3"]) {
        for (const [field, app] of windows) {
          await app.fillField(`Value of ${field}`, round);
          await app.clickControls("Show diff");
          await app.waitForDialogText(`"${field}": "${round}"`);
        }
        // Simulate an external editor, which acquires no lock. The write makes both open previews stale.
        home.writeFile(GLOBAL_CONFIG, home.readFile(GLOBAL_CONFIG).replace(/editor-\d/, `editor-${round}`));
        const [[status]] = await Promise.all([
          once(home.spawnProcess(cli, ["set", "api", "env.CLI", round]), "exit"),
          first.clickControls("Save", "Dismiss"),
          second.clickControls("Save", "Dismiss"),
        ]);
        assert.equal(status, 0);
        assert.equal(home.readFile(GLOBAL_CONFIG), formatEnvConfig(round, round, round, `editor-${round}`));
        for (const [, app] of windows) {
          for (const field of ["FIRST", "SECOND", "CLI"]) await app.waitForValue(`Value of ${field}`, round);
        }
      }

      await first.fillField("Value of CLI", "first");
      await second.fillField("Value of CLI", "second");
      await second.waitForText("1 unsaved change");
      await first.clickControls("Save");
      await second.waitForText(/Yours In the file now .*second.*first/);
      await second.clickControls("Keep mine", "Save");
      await waitForFile(GLOBAL_CONFIG, formatEnvConfig("3", "3", "second", "editor-3"));
      await first.waitForValue("Value of CLI", "second");
    }),
);

testWindow(
  "reverts the toast's change, not a later change",
  { files },
  async ({ app, home, waitForFile }) => {
    await app.fillField("Value of FIRST", "1");
    await app.clickControls("Save");
    await app.waitForText("Edited api");
    home.runCommand(cli, ["set", "api", "env.CLI", "1"]);
    const withBoth = home.readFile(GLOBAL_CONFIG);
    await app.clickControls("Undo");
    await waitForFile(GLOBAL_CONFIG, withBoth.replace('"FIRST": "1"', '"FIRST": "0"'));
  },
);
