// The first-run workflow, using only the keyboard.
import assert from "node:assert/strict";
import { GLOBAL_CONFIG, generateToken, testWindow, formatConfig } from "./harness/index.ts";
import { createNodeEntry, getServerScript, startHttpServer } from "./harness/servers.ts";

testWindow(
  "configures five servers by keyboard without writing a secret to disk",
  { project: false },
  async ({ app, home, findFilesContaining }) => {
    const [typedToken, pastedToken, bearer] = [generateToken(), generateToken(), generateToken("")];
    const remote = await startHttpServer(home, "modern.mjs", "http");
    const saveServer = async (name: string, previewRow?: RegExp) => {
      await app.pressKeys("Ctrl+s");
      if (previewRow) {
        await app.waitForDialogText(previewRow);
        await app.tabToControl("Save");
        await app.pressKeys("Enter");
      }
      await app.waitForText(`Added ${name}`);
    };

    await app.tabToControl("Add by hand");
    await app.pressKeys("Enter");
    await app.waitForFocus("Name");
    await app.typeText("notes");
    await app.tabToControl("Command");
    await app.typeText("node");
    await app.tabToControl("Add argument");
    await app.pressKeys("Enter");
    for (const [index, argument] of [getServerScript("modern.mjs"), "stdio"].entries()) {
      if (index > 0) await app.pressKeys("Enter");
      await app.waitForFocus(`Arguments ${index + 1}`);
      await app.typeText(argument);
    }
    await app.tabToControl("Add variable");
    await app.pressKeys("Enter");
    await app.waitForFocus(/^Name of/);
    await app.typeText("NOTES_TOKEN");
    await app.pressKeys("Tab");
    await app.typeText(typedToken);
    await saveServer("notes", /NOTES_TOKEN notes .* Only this server/);

    await app.pressKeys("Ctrl+n");
    await app.waitForFocus("What to add");
    await app.typeText(`${remote}/mcp`);
    await app.pressKeys("Enter");
    await app.waitForFocus("Name");
    await app.typeText("wiki");
    await saveServer("wiki");

    await app.copyToClipboard(
      formatConfig({
        everything: { ...createNodeEntry("everything.mjs", "stdio"), env: { API_KEY: pastedToken } },
        tracker: { url: `${remote}/tracker`, headers: { Authorization: `Bearer ${bearer}` } },
        日本語: createNodeEntry("modern.mjs", "stdio"),
      }),
    );
    await app.pressKeys("Ctrl+v");
    await app.waitForFocus("Preview 3 servers");
    await app.pressKeys("Enter");
    await app.waitForDialogText(
      /API_KEY everything .* Only this server Authorization tracker .* Only this server/,
    );
    await app.tabToControl("Import");
    await app.pressKeys("Enter");
    await app.waitForText("Imported 3 servers");

    await app.tabToControl("Test all");
    await app.pressKeys("Enter");
    for (const name of ["notes", "wiki", "everything", "tracker", "日本語"]) {
      await app.findControl(new RegExp(`^${name} Global.* \\d+ tools`));
    }
    assert.match(home.readFile(GLOBAL_CONFIG), /Bearer mcpdesk-secret:\w+/);
    for (const secret of [typedToken, pastedToken, bearer])
      assert.deepEqual(await findFilesContaining(secret), []);
  },
);
