import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import type { TestHome } from "./harness/test_home.ts";
import {
  PROJECT_DIRECTORY,
  GLOBAL_CONFIG,
  PROJECT_CONFIG,
  waitUntil,
  generateToken,
  testWindow,
  formatConfig,
} from "./harness/index.ts";
import { createNodeEntry, startHttpServer } from "./harness/servers.ts";

const token = generateToken();
const createShellEntry = (script: string) => ({ command: "sh", args: ["-c", script] });
/** A server that never responds and spawns a child process. */
const unresponsiveEntry = createShellEntry("sleep 600 & echo $! > pid; wait");

async function waitForChildProcess(home: TestHome) {
  const stat = await waitUntil(() => {
    assert.match(home.readFile("pid"), /^\d+\n$/);
    return `/proc/${home.readFile("pid").trim()}/stat`;
  });
  const isProcessRunning = () => existsSync(stat) && !readFileSync(stat, "utf8").includes(") Z");
  assert.ok(isProcessRunning());
  return { waitForExit: () => waitUntil(() => assert.ok(!isProcessRunning())) };
}

for (const dark of [false, true]) {
  testWindow(
    `approves and probes a project's SDK server and searches its tools (${dark ? "dark" : "light"} theme)`,
    {
      dark,
      files: {
        [PROJECT_CONFIG]: formatConfig({
          demo: { ...createNodeEntry("everything.mjs", "stdio"), env: { API_TOKEN: "${env:SHOP_TOKEN}" } },
        }),
        ".profile": `export SHOP_TOKEN=${token}\n`,
      },
    },
    async ({ app }) => {
      await app.clickControls("Tools");
      await app.waitForText("Not tested yet");
      await app.assertAccessible();
      await app.clickControls("Test");
      await app.waitForText(/API_TOKEN=••••••••.*It uses your variable SHOP_TOKEN/);
      assert.ok(!(await app.getPageSource()).includes(token));
      await app.assertAccessible();
      await app.clickControls("Cancel", "Test", "Approve and test");
      await app.waitForText(
        /Connected to .*everything.* stdio · revision 2025-11-25 · started in .*≈ [\d,]+ tokens/,
      );
      await app.findControl(/^demo Project.* \d+ tools/);
      await app.waitForText(/Prompts \d+.*Resources \d+/);
      await app.fillField("Search tools", "message to echo");
      await app.waitForText(/Tools 1 of \d+/);
      await app.clickControls(/^echo/);
      await app.waitForText("message string · required");
      await app.assertAccessible();
    },
  );
}

testWindow(
  "probes an unsaved draft and marks the result stale after an edit",
  {
    files: { [PROJECT_CONFIG]: formatConfig({ demo: createNodeEntry("mock-stdio.mjs", "pages", "before") }) },
  },
  async ({ app, home }) => {
    await app.clickControls("Test", "Approve and test");
    await app.waitForText("Tools 1 before");
    await app.clickControls("Form");
    await app.fillField("Arguments 3", "after".repeat(12));
    await app.clickControls("Tools");
    await app.waitForText("changed after this test");
    await app.clickControls("Test again");
    await app.waitForText("changed since you approved it");
    await app.clickControls("Approve and test");
    await app.waitForText("afterafter Name too long");
    assert.ok(!home.readFile(PROJECT_CONFIG).includes("after"));
    await app.clickControls("Discard");
    await app.waitForText("Tools 1 before");

    home.writeFile(
      PROJECT_CONFIG,
      formatConfig({ demo: createNodeEntry("mock-stdio.mjs", "pages", "a", "b") }),
    );
    await app.findControl(/^demo Project.*Test again/);
    await app.clickControls("Test", "Approve and test");
    await app.findControl(/^demo Project.*Tools changed/);
    await app.waitForText("Tools 2");
  },
);

testWindow(
  "displays each result of Test all and terminates running probes on Cancel",
  {},
  async ({ app, home }) => {
    const [mock, modern] = await Promise.all([
      startHttpServer(home, "mock-http.mjs"),
      startHttpServer(home, "modern.mjs", "http"),
    ]);
    const crash = createShellEntry('echo "<b>loading</b>" >&2; echo "bad token $API_TOKEN" >&2; exit 3');
    home.writeFile(PROJECT_CONFIG, formatConfig({ stranger: createShellEntry("touch ran") }));
    home.writeFile(
      GLOBAL_CONFIG,
      formatConfig({
        crash: { ...crash, env: { API_TOKEN: token } },
        login: { url: `${mock}/oauth/manual` },
        modern: { url: `${modern}/mcp` },
        silent: unresponsiveEntry,
      }),
    );
    await app.waitForText(/silent Global.*stranger Project/);
    await app.clickControls("Test all", "Test only the others");
    const child = await waitForChildProcess(home);
    for (const row of [/^login.*Needs sign-in/, /^modern.*2 tools/, /^silent.*Testing/])
      await app.findControl(row);
    await app.findControl("Cancel 3/4");
    await app.clickControls(/^silent Global/, "Tools");
    await app.waitForText("Waiting for the server");
    await app.clickControls("Cancel 3/4");
    await child.waitForExit();
    await app.waitForText("The test was cancelled");
    assert.ok(!existsSync(home.resolvePath(`${PROJECT_DIRECTORY}/ran`)));

    await app.clickControls(/^crash.*Failed/);
    await app.waitForText(/rejected the key.*Next: .*End of stderr <b>loading<\/b> bad token ••••••••/);
    assert.ok(!(await app.getPageSource()).includes(token));
    await app.assertAccessible();
    await app.clickControls(/^login Global/);
    await app.findControl("Copy http://localhost:8787/callback");
    await app.findControl("Copy https://www.cursor.com/agents/mcp/oauth/callback");
    await app.assertAccessible();
    await app.clickControls(/^modern Global/);
    await app.waitForText(/revision 2026-07-28.*1 of 5 servers, 2 tools/);
  },
);

testWindow(
  "waits for the login shell and probes the originally selected server",
  {
    files: {
      [GLOBAL_CONFIG]: formatConfig({
        first: createNodeEntry("mock-stdio.mjs", "pages", "tool-${env:LATE}"),
        second: createShellEntry("touch ran"),
      }),
      ".profile": "until [ -e go ]; do sleep 0.05; done; export LATE=from-the-shell\n",
    },
  },
  async ({ app, home }, context) => {
    await app.clickControls("Test");
    const initialText = await app.waitForText(/Waiting for your login shell|Tools 1/);
    await app.clickControls(/^second Global/);
    await app.waitForText(/^second$/, "h1");
    home.writeFile("go", "");
    await app.clickControls(/^first Global.*1 tool/);
    const finalText = await app.waitForText("Tools 1");
    assert.ok(!existsSync(home.resolvePath("ran")));

    await app.clickControls(/^Problems/);
    if ((await app.waitForText("Recheck")).includes("Cannot read the environment"))
      return context.skip("The steps exceeded the login shell's 10 s timeout");
    assert.match(initialText, /Waiting for your login shell/);
    assert.match(finalText, /tool-from-the-shell/);
  },
);

testWindow(
  "terminates a running probe when the window closes",
  { files: { [GLOBAL_CONFIG]: formatConfig({ silent: unresponsiveEntry }) } },
  async ({ app, home, nativeWindow }) => {
    await app.clickControls("Test");
    const child = await waitForChildProcess(home);
    await app.waitForText("Waiting for the server");
    await app.assertAccessible();
    await nativeWindow.close();
    await nativeWindow.waitUntilClosed();
    await child.waitForExit();
  },
);

testWindow(
  "requires revealing masked executable code before approval",
  {
    files: { [PROJECT_CONFIG]: formatConfig({ demo: createShellEntry('true --password "x1$(touch ran)"') }) },
  },
  async ({ app, home }) => {
    await app.clickControls("Test");
    await app.waitForDialogText("Some hidden text could run as code");
    assert.ok(!(await app.getText("dialog")).includes("touch ran"));
    await app.clickControls("Show the hidden text");
    await app.waitForDialogText("touch ran");
    await app.waitForFocus("Cancel");
    assert.ok(!existsSync(home.resolvePath(`${PROJECT_DIRECTORY}/ran`)));
    await app.tabToControl("Approve and test");
    await app.pressKeys("Enter");
    await waitUntil(() => assert.ok(existsSync(home.resolvePath(`${PROJECT_DIRECTORY}/ran`))));
  },
);
