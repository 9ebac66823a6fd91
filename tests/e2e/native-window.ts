import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { AppDriver } from "./harness/app.ts";
import {
  GLOBAL_CONFIG,
  BIN_DIRECTORY,
  PROJECT_CONFIG,
  waitUntil,
  testWindow,
  formatConfig,
} from "./harness/index.ts";

const program = join(BIN_DIRECTORY, "mcpdesk-app");
const formatSingleServerConfig = (name: string) => formatConfig({ [name]: { command: "node" } });
const files = {
  [GLOBAL_CONFIG]: formatSingleServerConfig("everywhere"),
  [PROJECT_CONFIG]: formatSingleServerConfig("shop"),
  "code/blog/.cursor/mcp.json": formatSingleServerConfig("posts"),
};

testWindow(
  "opens the directory of a second instance in the first window",
  { files },
  async ({ app, home }) => {
    await app.waitForText("shop Project");
    home.runCommand(program, ["../blog"]);
    await app.waitForText("posts Project");
    await app.clickControls(/^Project: blog/, /^No project/);
    await app.waitForTextAbsent("posts");
    await app.clickControls("Project: No project", /^storefront/);
    await app.waitForText("shop Project");
  },
);

testWindow(
  "opens a dropped directory as the project and imports a dropped file",
  { files },
  async ({ app, home, nativeWindow, waitForFile }) => {
    await app.fillField("Command", "changed");
    await nativeWindow.dropPath(home.resolvePath("code/blog"));
    await app.waitForDialogText("Save your changes to everywhere?");
    await app.clickControls("Discard");
    await app.waitForText("posts Project");

    home.writeFile("Загрузки/my server.json", formatSingleServerConfig("dropped"));
    await nativeWindow.dropPath(home.resolvePath("Загрузки/my server.json"));
    await app.waitForValue("Name", "dropped");
    await app.clickControls("Save");
    await waitForFile(
      GLOBAL_CONFIG,
      formatConfig({ everywhere: { command: "node" }, dropped: { command: "node" } }),
    );

    await nativeWindow.dropPath(home.resolvePath(PROJECT_CONFIG));
    await app.waitForText("shop Project");
  },
);

testWindow("lists the directories recently opened in Cursor", { files }, async ({ app, home }) => {
  home.writeFile("code/мой сайт/.cursor/mcp.json", formatSingleServerConfig("pages"));
  const formatWorkspaceRecord = (path: string) =>
    JSON.stringify({ folder: pathToFileURL(home.resolvePath(path)) });
  const records = [
    formatWorkspaceRecord("code/мой сайт"),
    formatWorkspaceRecord("code/storefront"),
    formatWorkspaceRecord("code/deleted"),
    JSON.stringify({ folder: `vscode-remote://ssh-remote%2Bbox${home.resolvePath("code/blog")}` }),
    "{",
  ];
  for (const [index, text] of records.entries()) {
    home.writeFile(`.config/Cursor/User/workspaceStorage/${index}/workspace.json`, text);
  }
  await app.clickControls(/^Project: storefront/);
  await app.waitForText(/Opened in Cursor мой сайт/i);
  const menuText = await app.executeScript<string>("return document.querySelector('[role=menu]').innerText");
  assert.deepEqual(menuText.match(/~\/code\/.*/g), ["~/code/storefront", "~/code/мой сайт"]);
  await app.clickControls(/^мой сайт/);
  await app.waitForText("pages Project");
});

testWindow(
  "restores the window size and project after a restart",
  { files },
  async ({ app, home, nativeWindow }) => {
    const getWindowSize = (app: AppDriver) => app.executeScript<number[]>("return [innerWidth, innerHeight]");
    const menuBarHeight = 760 - ((await getWindowSize(app))[1] ?? NaN);
    const waitForSize = (app: AppDriver) =>
      waitUntil(async () => assert.deepEqual(await getWindowSize(app), [900, 600 - menuBarHeight]));
    await nativeWindow.resize(900, 600);
    await waitForSize(app);
    await nativeWindow.close();
    await nativeWindow.waitUntilClosed();
    const restartedApp = await AppDriver.startApp(home, []);
    await restartedApp.waitForText("shop Project");
    await waitForSize(restartedApp);
  },
);

testWindow(
  "forwards native menu items and accelerators to the page",
  { files },
  async ({ app, home, nativeWindow }) => {
    // Use xdotool, because WebDriver key events bypass the native menus.
    const pressNativeKeys = (...keys: string[]) => home.runCommand("xdotool", ["key", ...keys]);
    await app.fillField("Command", "changed");
    await app.waitForText("1 unsaved change");
    pressNativeKeys("ctrl+s");
    await app.waitForText("Edited everywhere");
    pressNativeKeys("ctrl+5");
    await app.findControl(/^Restore to before/);
    pressNativeKeys("alt+v", "p");
    await app.waitForText("changed is not on PATH");
    pressNativeKeys("alt+f", "q");
    await nativeWindow.waitUntilClosed();
  },
);

const markup = "<img src=x onerror=alert(1)>";

testWindow(
  "escapes HTML in config values and denies Tauri plugin commands",
  { files: { [GLOBAL_CONFIG]: formatSingleServerConfig(markup) } },
  async ({ app }) => {
    await app.waitForText(markup);
    assert.equal(await app.executeScript("return document.images.length"), 0);
    const response = await app.executeScript<string>(
      "return __TAURI_INTERNALS__.invoke('plugin:window|title').catch(String)",
    );
    assert.match(response, /not allowed/);
  },
);

test("exits with status 2 and an error if the display or the directory is missing", (context) => {
  const HOME = mkdtempSync(join(tmpdir(), "mcpdesk-"));
  context.after(() => rmSync(HOME, { recursive: true }));
  const env = { HOME, XDG_RUNTIME_DIR: HOME, DBUS_SESSION_BUS_ADDRESS: `unix:path=${HOME}/bus` };
  for (const [args, message] of [
    [[], /no display/],
    [[join(HOME, "missing")], /Cannot open the project/],
  ] as const) {
    const { status, stderr } = spawnSync(program, args, { env, encoding: "utf8" });
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});
