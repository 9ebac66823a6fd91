import assert from "node:assert/strict";
import { join } from "node:path";
import { AppDriver } from "./harness/app.ts";
import { BIN_DIRECTORY, GLOBAL_CONFIG, formatConfig, testWindow, waitUntil } from "./harness/index.ts";

const SETTINGS_FILE = ".local/share/mcpdesk/settings.json";
const TIMEOUT_FIELD = "Test timeout in seconds";
const program = join(BIN_DIRECTORY, "mcpdesk");

const waitForBackground = (app: AppDriver, expectedColor: string) =>
  waitUntil(async () =>
    assert.equal(
      await app.executeScript("return getComputedStyle(document.body).backgroundColor"),
      expectedColor,
    ),
  );

testWindow(
  "overrides a dark system theme, also after a restart",
  { dark: true },
  async ({ app, home, nativeWindow }) => {
    await app.pressKeys("Ctrl+,");
    await app.waitForFocus("System");
    await waitForBackground(app, "rgb(23, 25, 30)");
    await app.assertAccessible();
    await app.pressKeys("Right");
    await waitForBackground(app, "rgb(255, 255, 255)");
    await app.assertAccessible();

    await nativeWindow.close();
    await nativeWindow.waitUntilClosed();
    const restartedApp = await AppDriver.startApp(home, []);
    await waitForBackground(restartedApp, "rgb(255, 255, 255)");
    await restartedApp.clickControls("Settings", "System");
    await waitForBackground(restartedApp, "rgb(23, 25, 30)");
  },
);

testWindow(
  "shares the test timeout, the registry and the search directories with the command line",
  {
    files: {
      [GLOBAL_CONFIG]: formatConfig({
        unresponsive: { command: "sleep", args: ["600"] },
        explicit: { command: "sleep", args: ["601"], startupTimeoutSec: 0.5 },
      }),
    },
    prepare: (home) => home.runCommand(program, ["projects", "add", "--yes", home.resolvePath("code")]),
  },
  async ({ app, home }) => {
    await app.pressKeys("Ctrl+,");
    await app.waitForValue(TIMEOUT_FIELD, "60");
    await app.fillField(TIMEOUT_FIELD, "301");
    await app.pressKeys("Enter");
    await app.waitForDialogText("from 1 to 300");
    await app.assertAccessible();
    await app.fillField(TIMEOUT_FIELD, "1");
    await app.tabToControl("Remove ~/code");
    await app.pressKeys("Enter");
    await app.waitForTextAbsent("Remove");
    await app.tabToControl("Change registry");
    await app.pressKeys("Enter");
    await app.fillField("Registry address", "http://127.0.0.1:1/registry");
    await app.tabToControl("Done");
    await app.pressKeys("Enter");
    await app.waitForTextAbsent("Search directories");
    assert.match(home.runCommand(program, ["registry"]), /127\.0\.0\.1:1\/registry/);

    await app.clickControls(/^unresponsive Global/);
    await app.waitForValue("Arguments 1", "600");
    await app.clickControls("Test");
    await app.waitForText("within 1 s");
    assert.throws(() => home.runCommand(program, ["test"]), {
      stdout: /(?=.*within 1 s)(?=.*within 0\.5 s)/s,
    });

    home.writeFile(SETTINGS_FILE, '{"version": 1, "testTimeoutSeconds": 0}');
    await app.pressKeys("Ctrl+,");
    await app.waitForDialogText("settings.json");
  },
);
