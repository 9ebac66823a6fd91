// Draft persistence across external edits, transport changes, invalid files and very large entries.
import assert from "node:assert/strict";
import { GLOBAL_CONFIG, generateToken, PROJECT_CONFIG, testWindow, formatConfig } from "./harness/index.ts";

const original = `{
  "mcpServers": {
    "notes": {
      "command": "node", // pinned
      "args": ["one", "two"],
      "env": { "LEVEL": "info" }
    },
    "other": { "url": "https://example.com/mcp" }
  }
}
`;
const files = { [GLOBAL_CONFIG]: original };

const token = generateToken();
const withToken = original.replace('"LEVEL": "info"', `"API_TOKEN": "${token}"`);

testWindow(
  "preserves an unnamed row across a reveal and an external edit",
  { files: { [GLOBAL_CONFIG]: withToken } },
  async ({ app, home, waitForFile }) => {
    await app.clickControls("Add variable");
    await app.fillField("Value of variable 2", "typed");
    await app.clickControls("Show Value of API_TOKEN");
    await app.waitForValue("Value of API_TOKEN", token);
    home.writeFile(GLOBAL_CONFIG, withToken.replace("two", "outside"));
    await app.waitForValue("Arguments 2", "outside");
    await app.waitForValue("Value of variable 2", "typed");
    await app.waitForText("the name is empty");
    await app.fillField("Name of variable 2", "MODE");
    await app.clickControls("Save");
    await waitForFile(
      GLOBAL_CONFIG,
      withToken.replace("two", "outside").replace(token, `${token}", "MODE": "typed`),
    );
  },
);

testWindow(
  "preserves a typed comment and an externally deleted entry on Keep mine",
  { files },
  async ({ app, home, waitForFile }) => {
    await app.fillField("Value of LEVEL", "mine");
    await app.clickControls("JSON");
    await app.moveCaretAfter('"two"],');
    await app.typeText(" // typed");
    await app.clickControls("Form");
    home.writeFile(GLOBAL_CONFIG, original.replace("info", "theirs"));
    await app.clickControls("Keep mine", "Save");
    await waitForFile(GLOBAL_CONFIG, original.replace("info", "mine").replace('"two"],', '"two"], // typed'));

    await app.clickControls("Dismiss", "More", "Rename");
    await app.fillField("Name", "memo");
    await app.waitForText("1 unsaved change");
    home.writeFile(GLOBAL_CONFIG, formatConfig({ other: { url: "https://example.com/mcp" } }));
    await app.clickControls("Keep mine", "Save");
    await app.findControl(/^memo Global/);
    assert.match(home.readFile(GLOBAL_CONFIG), /"memo": \{.*\/\/ typed.*"mine"/s);
  },
);

testWindow(
  "rebases the draft after an external rename, disable and move",
  { files },
  async ({ app, home, waitForFile }) => {
    await app.fillField("Value of LEVEL", "mine");
    await app.waitForText("1 unsaved change");
    const renamed = original.replace("notes", "memo");
    home.writeFile(GLOBAL_CONFIG, renamed);
    await app.waitForText(/^memo$/, "h1");
    const switched = renamed.replace("mcpServers", "disabledMcpServers");
    home.writeFile(GLOBAL_CONFIG, switched);
    await app.waitForText("Switched off");
    home.writeFile(PROJECT_CONFIG, switched);
    home.writeFile(GLOBAL_CONFIG, formatConfig({}));
    await app.waitForText("Project", "section header");
    await app.clickControls("Save");
    await waitForFile(PROJECT_CONFIG, switched.replace("info", "mine"));
  },
);

testWindow(
  "lists the fields that a transport change removes and restores them on revert",
  { files },
  async ({ app, waitForFile }) => {
    await app.clickControls("Remote URL");
    await app.waitForText("Saving removes command, args, env and 1 comment.");
    await app.clickControls("JSON");
    await app.moveCaretAfter('"url": "');
    await app.typeText("https://example.com/notes");
    await app.clickControls("Form", "Local command");
    await app.waitForValue("Arguments 2", "two");
    await app.clickControls("Remote URL");
    await app.waitForValue("URL", "https://example.com/notes");
    await app.clickControls("Local command");
    await app.fillField("Value of LEVEL", "debug");
    await app.clickControls("Save");
    await waitForFile(GLOBAL_CONFIG, original.replace("info", "debug"));
  },
);

testWindow(
  "resumes the draft after an invalid file is repaired",
  { files },
  async ({ app, home, waitForFile }) => {
    await app.fillField("Value of LEVEL", "mine");
    await app.waitForText("1 unsaved change");
    home.writeFile(GLOBAL_CONFIG, original.replace("    },", "    }"));
    await app.clickControls("Repair the file");
    await app.waitForText("Your unsaved server is kept");
    await app.assertAccessible();
    await app.clickControls("Servers");
    await app.waitForValue("Value of LEVEL", "mine");
    await app.clickControls("History");
    await app.waitForDialogText("Save your changes to notes?");
    await app.clickControls("Repair the file", /comma/, "Save");
    await waitForFile(GLOBAL_CONFIG, original);
    await app.waitForValue("Value of LEVEL", "mine");
    await app.clickControls("Save");
    await waitForFile(GLOBAL_CONFIG, original.replace("info", "mine"));
  },
);

testWindow("opens a pasted server in the form when the Tools tab is active", { files }, async ({ app }) => {
  await app.copyToClipboard(formatConfig({ pasted: { command: "node", args: ["visible"] } }));
  await app.clickControls("Tools");
  await app.waitForText("Not tested yet");
  await app.pressKeys("Ctrl+v");
  await app.waitForValue("Arguments 1", "visible");
});

const args = Array.from({ length: 1000 }, (_, index) => (index === 700 ? "<your path>" : `item-${index}`));
const formatLargeConfig = (args: string[], NOTES: string) =>
  formatConfig({ large: { command: "node", args, env: { NOTES } } });
const longValue = "some words ".repeat(10_000);

testWindow(
  "paginates long lists and saves a truncated long value in full",
  { files: { [GLOBAL_CONFIG]: formatLargeConfig(args, longValue) } },
  async ({ app, waitForFile }) => {
    await app.waitForText("1–50 of 1000");
    await app.waitForText("110000 characters");
    assert.ok((await app.getPageSource()).length < 2 * longValue.length);
    await app.clickControls(/^Show argument 701/);
    await app.waitForFocus("Arguments 701");
    await app.fillField("Arguments 701", "moved");
    await app.pressKeys("Alt+Up");
    await app.waitForFocus("Arguments 700");
    await app.clickControls("Add argument");
    await app.typeText("last");
    await app.waitForText("1001–1001 of 1001");
    await app.clickControls("Save");
    await waitForFile(
      GLOBAL_CONFIG,
      formatLargeConfig([...args.toSpliced(699, 2, "moved", "item-699"), "last"], longValue),
    );
  },
);

const formatArgumentsConfig = (...args: string[]) => formatConfig({ api: { command: "node", args } });
const argumentFiles = { [PROJECT_CONFIG]: formatArgumentsConfig("one") };

testWindow("saves no argument for a row that was never edited", { files: argumentFiles }, async (fixture) => {
  const { app, waitForFile } = fixture;
  await app.focusControl("Arguments 1");
  await app.pressKeys("Enter");
  await app.typeText("two");
  await app.pressKeys("Enter");
  await app.waitForFocus("Arguments 3");
  await app.pressKeys("Ctrl+s");
  await waitForFile(PROJECT_CONFIG, formatArgumentsConfig("one", "two"));
});

testWindow(
  "marks the differing lines of a whole-file conflict",
  { files: argumentFiles },
  async (fixture) => {
    const { app, home } = fixture;
    await app.clickControls("Files");
    await app.moveCaretAfter('"one"');
    await app.typeText(" mine");
    await app.waitForText("unsaved");
    home.writeFile(PROJECT_CONFIG, formatArgumentsConfig("theirs"));
    await app.waitForText("theirs", ".conflict .removed");
    await app.waitForText("mine", ".conflict .added");
    await app.assertAccessible();
  },
);
