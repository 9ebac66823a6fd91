import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import {
  GLOBAL_CONFIG,
  PROJECT_CONFIG,
  PROJECT_DIRECTORY,
  formatConfig,
  testWindow,
  waitUntil,
} from "./harness/index.ts";

const config = formatConfig({ api: { command: "node" } });
/** A program that writes each of its arguments as one line of `~/NAME.args`. */
const STUB_SCRIPT = '#!/bin/sh\nprintf "%s\\n" "$@" > "$HOME/${0##*/}.args"\n';

testWindow(
  "opens a file in Cursor and in the file manager, and reports their failures",
  { files: { [PROJECT_CONFIG]: config, ".profile": 'export PATH="$HOME/bin:/usr/bin:/bin"\n' } },
  async ({ app, home, nativeWindow, waitForFile }) => {
    await app.pressKeys("Ctrl+4");
    await app.focusControl("Open in Cursor");
    await app.assertAccessible();
    await app.pressKeys("Enter");
    await app.waitForText("Cannot find Cursor");
    home.writeFile("bin/cursor", "#!/bin/sh\nexit 3\n", 0o755);
    await app.pressKeys("Enter");
    await app.waitForText("failed with exit status: 3");

    for (const name of ["cursor", "xdg-open"]) home.writeFile(`bin/${name}`, STUB_SCRIPT, 0o755);
    // The private bus has no FileManager1 service.
    await app.pressKeys("Tab", "Enter");
    await waitForFile("xdg-open.args", `${home.resolvePath(PROJECT_DIRECTORY)}/.cursor\n`);

    const directory = "code/a, $(b) & c";
    home.writeFile(`${directory}/.cursor/mcp.json`, config);
    home.writeFile("bin/dbus-send", STUB_SCRIPT, 0o755);
    await nativeWindow.dropPath(home.resolvePath(directory));
    await app.findControl(/^Project: a, /);
    home.runCommand("xdotool", ["key", "alt+f", "c"]);
    const root = home.resolvePath(directory);
    await waitForFile("cursor.args", `${root}\n${root}/.cursor/mcp.json\n`);
    await app.clickControls("Reveal the file");
    await waitUntil(() =>
      assert.match(
        home.readFile("dbus-send.args"),
        /^array:string:file:.*\/a%2C%20\$\(b\)%20&%20c\/\.cursor\/mcp\.json$/m,
      ),
    );
  },
);

testWindow(
  "Edit > Undo reverts text in a field, and otherwise the last change",
  { files: { [GLOBAL_CONFIG]: config } },
  async ({ app, home, waitForFile }) => {
    const activateUndo = () => home.runCommand("xdotool", ["key", "alt+e", "u"]);
    await app.fillField("Command", "deno");
    await app.pressKeys("Ctrl+s");
    await app.waitForText("Edited api");

    await app.fillField("Filter servers", "a");
    activateUndo();
    await app.waitForValue("Filter servers", "");
    await app.focusControl("Command");
    await app.pressKeys("End", "x");
    await app.waitForText("1 unsaved change");
    activateUndo();
    await app.waitForValue("Command", "deno");
    await app.clickControls("JSON");
    await app.moveCaretAfter("deno");
    await app.typeText("y");
    await app.waitForText("1 unsaved change");
    activateUndo();
    await app.waitForTextAbsent("unsaved change");
    assert.match(home.readFile(GLOBAL_CONFIG), /"deno"/);

    await app.focusControl("Add server");
    activateUndo();
    await waitForFile(GLOBAL_CONFIG, config);
    await app.waitForText('Undid "Edit api"');
  },
);

testWindow("Help lists the shortcuts and renders every page of the manual", {}, async ({ app, home }) => {
  home.runCommand("xdotool", ["key", "alt+h", "k"]);
  await app.waitForDialogText("Open the command palette Ctrl K");
  await app.assertAccessible();
  await app.pressKeys("Escape");
  await app.waitForTextAbsent("Keyboard shortcuts");

  await app.pressKeys("F1");
  await app.waitForFocus("Search the manual");
  await app.assertAccessible();
  const pageTexts = await app.executeScript<string[]>(
    `return [...document.querySelectorAll("dialog nav button")].map((button) => (button.click(), document.querySelector("article").textContent))`,
  );
  const docsFiles = readdirSync(join(import.meta.dirname, "../../docs"), {
    recursive: true,
    encoding: "utf8",
  });
  // The other two are the shortcuts and the changelog.
  assert.equal(new Set(pageTexts).size, docsFiles.filter((it) => it.endsWith(".md")).length + 2);

  await app.typeText("overview");
  await app.pressKeys("Enter");
  await app.waitForText("Overview", "dialog [aria-current]");
  await app.pressKeys("Tab", "Enter");
  await waitUntil(async () =>
    assert.notEqual(
      await app.executeScript("return document.querySelector('article').ariaLabel"),
      "Overview",
    ),
  );
  await app.assertAccessible();
});
