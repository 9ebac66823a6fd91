import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { waitUntil, GLOBAL_CONFIG, testWindow, formatConfig } from "./harness/index.ts";

const commentedConfig = `{
  // Shared with the team
  "mcpServers": {
    "notes": {
      "command": "node", // pinned
      "args": ["one", "two", "three"],
      /* tuned by hand */
      "env": { "LEVEL": "info" }
    },
    "other": { "url": "https://example.com/mcp" }
  }
}
`;
const files = { [GLOBAL_CONFIG]: commentedConfig };

testWindow(
  "changes only the edited field and restores the original bytes on Undo",
  { files },
  async ({ app, waitForFile }) => {
    const longText = "the quick brown fox jumps over the lazy dog 0123456789";
    await app.fillField("Value of LEVEL", longText);
    await app.clickControls("Show diff");
    await app.waitForDialogText(`"LEVEL": "${longText}"`);
    await app.clickControls("Save");
    await waitForFile(GLOBAL_CONFIG, commentedConfig.replace("info", longText));
    await app.clickControls("Undo");
    await waitForFile(GLOBAL_CONFIG, commentedConfig);
    await app.waitForValue("Value of LEVEL", "info");
  },
);

const crlfConfig = "\uFEFF" + commentedConfig.replaceAll("\n", "\r\n");

testWindow(
  "shares one draft between form and JSON and preserves comments, BOM and CRLF",
  { files: { [GLOBAL_CONFIG]: crlfConfig } },
  async ({ app, waitForFile }) => {
    await app.fillField("Arguments 1", "first");
    await app.clickControls("JSON");
    await app.waitForText('"first"');
    await app.moveCaretAfter('"info');
    await app.typeText("rmal");
    await app.clickControls("Form");
    await app.waitForValue("Value of LEVEL", "informal");
    await app.pressKeys("Ctrl+s");
    await waitForFile(GLOBAL_CONFIG, crlfConfig.replace("one", "first").replace("info", "informal"));
  },
);

testWindow("preserves input typed during a save", { files }, async ({ app, waitForFile }) => {
  await app.fillField("Value of LEVEL", "a");
  await app.pressKeys("Ctrl+s", "b", "c", "d");
  await app.waitForText("Undo");
  await app.waitForValue("Value of LEVEL", "abcd");
  await app.pressKeys("Ctrl+s");
  await waitForFile(GLOBAL_CONFIG, commentedConfig.replace("info", "abcd"));
});

testWindow(
  "adds, removes and reorders arguments by keyboard and drag",
  { files },
  async ({ app, waitForFile }) => {
    // Wait for the resolved command path, because rendering it causes a layout shift of the argument rows.
    await app.waitForText("Found at");
    await app.focusControl("Arguments 1");
    await app.pressKeys("Alt+Down", "Enter");
    await app.typeText("new");
    await app.dragControl(/^Move argument 4/, -130);
    await app.waitForValue("Arguments 1", "three");
    await app.clickControls("Remove argument 2", "Save");
    await waitForFile(
      GLOBAL_CONFIG,
      commentedConfig.replace('"one", "two", "three"', '"three", "one", "new"'),
    );
  },
);

testWindow("completes field names and variables in the JSON editor", { files }, async ({ app, home }) => {
  await app.clickControls("JSON");
  await app.moveCaretAfter('"three"],');
  await app.typeText(' "envF');
  await app.acceptCompletion("envFile");
  await app.typeText('"${userH');
  await app.acceptCompletion("${userHome}");
  await app.typeText('/.env",');
  await app.pressKeys("Ctrl+s");
  await waitUntil(() =>
    assert.equal(
      home.readFile(GLOBAL_CONFIG),
      commentedConfig.replace('"three"],', () => '"three"], "envFile": "${userHome}/.env",'),
    ),
  );
});

testWindow("adds, renames and removes the first server", { project: false }, async ({ app, waitForFile }) => {
  await app.waitForText("No servers yet");
  await app.pressKeys("Ctrl+n");
  await app.clickControls("Blank form");
  await app.fillField("Name", "docs");
  await app.clickControls("Remote URL");
  await app.fillField("URL", "https://example.com/mcp");
  await app.clickControls("Save");
  await waitForFile(GLOBAL_CONFIG, formatConfig({ docs: { url: "https://example.com/mcp" } }));
  await app.clickControls("More", "Rename");
  await app.waitForFocus("Name");
  await app.typeText("mistake");
  await app.pressKeys("Escape");
  await app.waitForText(/^docs$/, "h1");
  await app.clickControls("More", "Rename");
  await app.fillField("Name", "manual");
  await app.pressKeys("Enter");
  await waitForFile(GLOBAL_CONFIG, formatConfig({ manual: { url: "https://example.com/mcp" } }));
  await app.findControl(/^manual Global/);
  await app.clickControls("More", "Remove");
  await app.waitForDialogText("sign in again");
  await app.clickControls("Remove");
  await app.waitForText("No servers yet");
});

testWindow(
  "merges an external edit of another field into the draft",
  { files },
  async ({ app, home, waitForFile }) => {
    await app.fillField("Value of LEVEL", "debug");
    await app.waitForText("1 unsaved change");
    home.writeFile(GLOBAL_CONFIG, commentedConfig.replace("two", "outside"));
    await app.waitForValue("Arguments 2", "outside");
    await app.clickControls("Save");
    await waitForFile(GLOBAL_CONFIG, commentedConfig.replace("two", "outside").replace("info", "debug"));
  },
);

testWindow(
  "displays a conflict for an external edit of the same field",
  { files },
  async ({ app, home, waitForFile }) => {
    await app.fillField("Value of LEVEL", "mine");
    await app.waitForText("1 unsaved change");
    home.writeFile(GLOBAL_CONFIG, commentedConfig.replace("info", "theirs"));
    await app.waitForText(/Yours In the file now .*mine.*theirs/);
    await app.assertAccessible();
    await app.clickControls("Use the file's version");
    await app.waitForValue("Value of LEVEL", "theirs");

    await app.fillField("Value of LEVEL", "mine");
    await app.waitForText("1 unsaved change");
    home.writeFile(GLOBAL_CONFIG, commentedConfig.replace("info", "again").replace("two", "2"));
    await app.clickControls("Keep mine", "Save");
    await waitForFile(GLOBAL_CONFIG, commentedConfig.replace("info", "mine").replace("two", "2"));
  },
);

testWindow(
  "prompts before navigating away from a dirty draft",
  { files },
  async ({ app, home, waitForFile }) => {
    await app.fillField("Value of LEVEL", "kept");
    await app.clickControls(/^other Global/, "Keep editing");
    await app.waitForValue("Value of LEVEL", "kept");
    await app.clickControls("History");
    await app.waitForDialogText("Save your changes to notes?");
    await app.clickControls("Discard");
    await app.waitForText("No changes yet");
    assert.equal(home.readFile(GLOBAL_CONFIG), commentedConfig);

    await app.clickControls("Servers");
    await app.fillField("Value of LEVEL", "saved");
    await app.clickControls(/^other Global/);
    await app.waitForText("Save your changes to notes?");
    await app.clickControls("Save");
    await app.waitForValue("URL", "https://example.com/mcp");
    await waitForFile(GLOBAL_CONFIG, commentedConfig.replace("info", "saved"));
  },
);

testWindow(
  "prompts before closing the window with a dirty draft",
  { files },
  async ({ app, nativeWindow, waitForFile }) => {
    await app.fillField("Value of LEVEL", "saved");
    await app.waitForText("1 unsaved change");
    await nativeWindow.close();
    await app.clickControls("Keep editing");
    await nativeWindow.close();
    await app.waitForText("Save your changes to notes?");
    await app.executeScript("setTimeout(() => arguments[0].click())", await app.findControl("Save"));
    await waitForFile(GLOBAL_CONFIG, commentedConfig.replace("info", "saved"));
    await nativeWindow.waitUntilClosed();
  },
);

testWindow("reverts, restores and clears history records", { files }, async ({ app, waitForFile }) => {
  await app.fillField("Value of LEVEL", "debug");
  await app.clickControls("Save", "Dismiss");
  await app.fillField("Arguments 2", "2");
  await app.clickControls("Save", "Dismiss", "History");
  await app.waitForText('["one", "2", "three"]');
  await app.executeScript("[...document.querySelectorAll('[aria-label^=Undo]')].at(-1).click()");
  await waitForFile(GLOBAL_CONFIG, commentedConfig.replace("two", "2"));
  await app.clickControls("Dismiss");
  await app.executeScript("[...document.querySelectorAll('[aria-label^=Restore]')].at(-1).click()");
  await app.clickControls("Restore");
  await waitForFile(GLOBAL_CONFIG, commentedConfig);
  await app.clickControls("Clear history…");
  await app.waitForFocus("Cancel");
  await app.assertAccessible();
  await app.clickControls("Clear");
  await app.waitForText("No changes yet");
});

const numbers = Array.from({ length: 500 }, (_, index) => `${index}`);
const longText = formatConfig({ api: { url: "https://example.com/mcp", numbers } });

testWindow(
  "does not submit the dialog when a long diff is expanded",
  { files: { [GLOBAL_CONFIG]: longText } },
  async ({ app, home }) => {
    await app.clickControls("More", "Remove", /^Show \d+ more/);
    await app.waitForDialogText('"499"');
    await app.clickControls("Cancel");
    assert.equal(home.readFile(GLOBAL_CONFIG), longText);
  },
);

const remoteConfig = formatConfig({ web: { url: "https://example.com/mcp", auth: { CLIENT_ID: "desk" } } });

testWindow(
  "copies a callback URL to the clipboard",
  { files: { [GLOBAL_CONFIG]: remoteConfig } },
  async ({ app }) => {
    await app.clickControls(/^Copy http:/);
    await app.waitForText("Copied");
    await app.focusControl("Filter servers");
    await app.pressKeys("Ctrl+v");
    await app.waitForValue("Filter servers", "http://localhost:8787/callback");
  },
);

testWindow(
  "preserves the file and the draft when the file is read-only",
  { files },
  async ({ app, home }) => {
    chmodSync(home.resolvePath(GLOBAL_CONFIG), 0o444);
    await app.fillField("Value of LEVEL", "debug");
    await app.clickControls("Save");
    await app.waitForText(/^~\/.cursor\/mcp.json is read-only/, ".toast");
    await app.waitForValue("Value of LEVEL", "debug");
    assert.equal(home.readFile(GLOBAL_CONFIG), commentedConfig);
  },
);
