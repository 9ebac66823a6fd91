import assert from "node:assert/strict";
import { AppDriver } from "./harness/app.ts";
import { GLOBAL_CONFIG, PROJECT_CONFIG, formatConfig, testWindow, waitUntil } from "./harness/index.ts";
import { createNodeEntry } from "./harness/servers.ts";

const COMBOBOX_NAME = /^Search actions/;

async function searchPalette(app: AppDriver, query: string, expectedOption: string | RegExp) {
  await app.pressKeys("Ctrl+k");
  await app.waitForFocus(COMBOBOX_NAME);
  await app.typeText(query);
  await app.waitForText(expectedOption, "dialog [aria-selected=true]");
}

async function runPaletteItem(app: AppDriver, query: string, expectedOption: string | RegExp) {
  await searchPalette(app, query, expectedOption);
  await app.pressKeys("Enter");
}

const createEntry = (argument: string) => ({ command: "node", args: [argument] });
const files = {
  [PROJECT_CONFIG]: formatConfig({
    "my-db": createEntry("first"),
    "db-staging": createEntry("staging"),
    db: createEntry("exact"),
    "<img src=x>": createEntry("markup"),
  }),
};

testWindow("ranks, selects and runs palette items by keyboard", { files, dark: true }, async ({ app }) => {
  await app.focusControl("Command");
  await searchPalette(app, "", /^Test /);
  await app.waitForDialogText("Add server… Ctrl N");
  await app.assertAccessible();
  await app.typeText("<img");
  await app.waitForText("<img src=x> Project Server", "dialog [aria-selected=true]");
  assert.equal(await app.executeScript("return document.images.length"), 0);
  await app.typeText("zzz");
  await app.waitForDialogText("Nothing matches");
  await app.assertAccessible();
  await app.pressKeys("Ctrl+k");
  await app.waitForFocus("Command");

  await searchPalette(app, "DB", /^db Project/);
  await app.waitForDialogText("db Project Server db-staging Project Server my-db Project Server");
  await app.pressKeys("Down");
  const activeText = await app.executeScript<string>(
    "return document.getElementById(document.activeElement.getAttribute('aria-activedescendant')).innerText",
  );
  assert.match(activeText, /^db-staging/);
  await app.pressKeys("Enter");
  await app.waitForValue("Arguments 1", "staging");

  await searchPalette(app, "disable", "Switch off db-staging");
  await app.pressKeys("Escape");
  await app.waitForTextAbsent("Switch off db-staging");
  await runPaletteItem(app, "off", "Switch off db-staging");
  await app.waitForText("Switched off db-staging");
  await app.focusControl(/^db Project/);
  await app.pressKeys("Ctrl+a");
  await app.waitForText("4 servers selected");
  await runPaletteItem(app, "switch 3", "Switch 3 off 4 servers");
  await app.waitForText("4 off");
  await runPaletteItem(app, "hstry", "Go to History");
  await app.findControl("Clear history…");
  await app.waitForText("History", ":focus h1");
  await searchPalette(app, "", "Go to History");
  await app.pressKeys("Escape");
  await app.waitForTextAbsent("Recent");
});

testWindow(
  "opens a tool and a project from the palette, and restores All projects after a restart",
  {
    files: {
      [GLOBAL_CONFIG]: formatConfig({ demo: createNodeEntry("everything.mjs", "stdio") }),
      "code/blog/.cursor/mcp.json": formatConfig({ posts: createEntry("blog") }),
    },
    prepare: (home) =>
      home.writeFile(
        ".local/share/mcpdesk/projects.json",
        JSON.stringify({ version: 1, last: null, recent: [home.resolvePath("code/blog")] }),
      ),
  },
  async ({ app, home, nativeWindow }) => {
    await runPaletteItem(app, "test all", "Test all");
    await app.waitForText(/\d+ tools/);
    await runPaletteItem(app, "echo", "echo demo Tool");
    await app.waitForValue("Search tools", "echo");
    await runPaletteItem(app, "blog", "blog ~/code/blog Project");
    await app.waitForText("posts Project");
    await runPaletteItem(app, "all pro", "All projects");
    await app.findControl("posts in blog: Project");

    await nativeWindow.close();
    await nativeWindow.waitUntilClosed();
    const restartedApp = await AppDriver.startApp(home, []);
    await restartedApp.findControl("posts in blog: Project");
    await restartedApp.clickControls(/^Project: All projects/, /^blog/);
    await waitUntil(() =>
      assert.doesNotMatch(home.readFile(".local/share/mcpdesk/projects.json"), /allProjects/),
    );
  },
);
