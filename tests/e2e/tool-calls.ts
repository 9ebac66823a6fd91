import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { GLOBAL_CONFIG, formatConfig, generateToken, testWindow, waitUntil } from "./harness/index.ts";
import { createNodeEntry } from "./harness/servers.ts";

const token = generateToken();
const mockEntry = { ...createNodeEntry("mock-tools.mjs"), env: { MOCK_LOG: "log", API_TOKEN: token } };

testWindow(
  "runs an SDK server's tools from a form and from JSON",
  { files: { [GLOBAL_CONFIG]: formatConfig({ demo: createNodeEntry("everything.mjs", "stdio") }) } },
  async ({ app }) => {
    await app.clickControls("Test", /^get-sum/, "Run this tool…", "Run");
    await app.waitForText('"a" is a required property');
    await app.fillField("a", "2");
    await app.clickControls("Raw JSON");
    await app.waitForValue("Arguments as JSON", '{\n  "a": 2\n}');
    await app.fillField("Arguments as JSON", '{"a": 4, "b": 5}');
    await app.clickControls("Fields");
    await app.waitForValue("b", "5");
    await app.clickControls("Run");
    await app.waitForText(/It took \d+ ms.*The sum of 4 and 5 is 9/);
    await app.assertAccessible();
    await app.clickControls(/^get-sum/, /^get-tiny-image/, "Run this tool…", "Run");
    await waitUntil(async () =>
      assert.equal(await app.executeScript("return document.querySelector('canvas').width"), 20),
    );
  },
);

testWindow(
  "confirms, masks and cancels calls in one session, which ends with the tab",
  { files: { [GLOBAL_CONFIG]: formatConfig({ demo: mockEntry }) } },
  async ({ app, home }) => {
    const listCallProcesses = () =>
      [...home.readFile("log").matchAll(/(\d+) tools\/call/g)].map((it) => it[1]);
    await app.clickControls("Test", /^erase Destructive/, "Run this tool…", "Run");
    await app.waitForDialogText("marks this tool as destructive");
    assert.deepEqual(listCallProcesses(), []);
    await app.clickControls("Run it");
    await app.waitForText("Erased by");
    await app.clickControls(/^erase/, /^hang/, "Run this tool…", "Run");
    await waitUntil(() => assert.equal(listCallProcesses().length, 2));
    await app.clickControls(/^hang/, /^hang/, "Cancel the call");
    await app.waitForText("The call was cancelled.");
    assert.match(home.readFile("log"), /notifications\/cancelled/);
    await app.clickControls(/^hang/, /^exit/, "Run this tool…", "Run");
    await app.waitForText(/exited.*3/);
    assert.equal(new Set(listCallProcesses()).size, 1);

    await app.clickControls(/^exit/, /^count /, "Run this tool…", "Raw JSON");
    await app.fillField("Arguments as JSON", '{"count": 9007199254740993}');
    await app.clickControls("Fields");
    await app.waitForText("too large for the fields");
    await app.clickControls("Run");
    await app.waitForText(/Structured content.*"count": 9007199254740993/);

    await app.clickControls(/^count /, /^leak/, "Run this tool…", "Run");
    await app.waitForText("<b>••••••••</b>");
    assert.ok(!(await app.getPageSource()).includes(token));
    await app.clickControls("Form");
    await waitUntil(() => assert.ok(!existsSync(`/proc/${listCallProcesses().at(-1)}`)));
  },
);

const toolNames = Array.from({ length: 20 }, (_, index) => `tool_${index}`);

testWindow(
  "keeps the arguments of a tool when the search that found it is cleared",
  {
    files: { [GLOBAL_CONFIG]: formatConfig({ demo: createNodeEntry("mock-stdio.mjs", "ok", ...toolNames) }) },
  },
  async ({ app }) => {
    await app.clickControls("Test");
    await app.findControl(/^tool_19/);
    await app.clickControls("Form", "Command palette");
    await app.fillField(/^Search actions/, "tool_19");
    await app.waitForText("tool_19", "dialog [aria-selected=true]");
    await app.pressKeys("Enter");
    await app.clickControls(/^tool_19/, "Run this tool…", "Raw JSON");
    await app.fillField("Arguments as JSON", '{"count": 1}');
    await app.fillField("Search tools", "");
    await app.findControl(/^tool_18/);
    assert.equal(await app.getValue("Arguments as JSON"), '{"count": 1}');
  },
);
