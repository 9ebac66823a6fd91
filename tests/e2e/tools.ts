import assert from "node:assert/strict";
import { join } from "node:path";
import { BIN_DIRECTORY, GLOBAL_CONFIG, formatConfig, testWindow, waitUntil } from "./harness/index.ts";
import { createNodeEntry, getServerScript } from "./harness/servers.ts";

const formatTools = (description: string) =>
  JSON.stringify([
    { name: "search", description },
    { name: "drop", annotations: { destructiveHint: true } },
  ]);

testWindow(
  "restores a result of the command line, flags changed tools and applies permissions.json",
  {
    files: {
      "tools.json": formatTools("Finds a row."),
      [GLOBAL_CONFIG]: formatConfig({
        db: createNodeEntry("mock-stdio.mjs", "from-file", "tools.json"),
        docs: createNodeEntry("mock-stdio.mjs", "pages", "search"),
      }),
    },
    prepare: (home) => void home.runCommand(join(BIN_DIRECTORY, "mcpdesk"), ["test", "db"]),
  },
  async ({ app, home }) => {
    await app.findControl(/^db Global.*2 tools · (just now|\d+ min ago)/);
    await app.clickControls("Tools");
    await app.waitForText(/This is the saved result.*Was connected/);
    home.writeFile("tools.json", formatTools("Finds <b>any</b> row."));
    await app.clickControls("Test again");
    await app.findControl(/^db Global.*Tools changed/);

    await app.activateControls(/tokens for 1 of 2/);
    await app.waitForText("Not tested: docs.");
    await app.activateControls("Review changes…");
    await app.waitForDialogText(/Finds a row.*Finds <b>any<\/b> row/);
    await app.assertAccessible();
    await app.activateControls("Accept changes");
    await app.waitForTextAbsent("The tools of db changed");

    await app.clickControls("Test 1 server");
    await app.waitForText(/3 tools from 2 active servers.*Same name in docs/);
    home.writeFile(".cursor/permissions.json", '{"mcpAllowlist": ["db:*"]}');
    await app.waitForText("Lets 1 destructive tool run without asking: db:drop.");
    await app.assertAccessible();
    await app.clickControls("Tool");
    await app.waitForText(/drop.*search.*search/, "tbody");
    await app.fillField("Filter tools", "destructive");
    await app.waitForText("1 of 3");
    assert.doesNotMatch(await app.getText("tbody"), /search/);
  },
);

testWindow(
  "lists a failed test in Problems until it passes, and hides an old result after Cancel",
  {
    files: {
      "server.sh": "exit 3",
      [GLOBAL_CONFIG]: formatConfig({ demo: { command: "sh", args: ["${userHome}/server.sh"] } }),
    },
  },
  async ({ app, home }) => {
    await app.clickControls("Test", /^Problems 1/);
    await app.waitForText(/1 failed test.*Next: /);
    await app.assertAccessible();
    home.writeFile("server.sh", `exec node '${getServerScript("mock-stdio.mjs")}' pages a`);
    await app.clickControls("Test again");
    await app.waitForText("No problems");

    home.writeFile("server.sh", "exec sleep 600");
    await app.clickControls("Servers");
    await app.findControl(/^demo Global.*1 tool/);
    await app.clickControls("Test", "Cancel testing");
    await app.waitForText("The test was cancelled");
    await app.findControl(/^demo Global.*Cancelled/);
  },
);

testWindow(
  "stores the result of a draft when it is saved",
  { files: { [GLOBAL_CONFIG]: formatConfig({ demo: createNodeEntry("mock-stdio.mjs", "pages", "old") }) } },
  async ({ app, home }) => {
    const readTools = () => home.runCommand(join(BIN_DIRECTORY, "mcpdesk"), ["tools"]);
    await app.fillField("Arguments 3", "edited");
    await app.clickControls("Test");
    await app.waitForText("Tools 1 edited");
    assert.match(readTools(), /Not tested: demo/);
    await app.clickControls("Save");
    await waitUntil(() => assert.match(readTools(), /demo +edited/));
  },
);
