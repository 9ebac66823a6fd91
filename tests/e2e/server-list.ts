import assert from "node:assert/strict";
import { join } from "node:path";
import { AppDriver } from "./harness/app.ts";
import {
  BIN_DIRECTORY,
  GLOBAL_CONFIG,
  PROJECT_CONFIG,
  formatConfig,
  generateToken,
  testWindow,
  waitUntil,
} from "./harness/index.ts";
import { createNodeEntry } from "./harness/servers.ts";

const node = { command: "node" };
const fourServers = formatConfig({ alpha: node, beta: node, delta: node, gamma: node });

const waitForRowNames = (app: AppDriver, expected: string[]) =>
  waitUntil(async () =>
    assert.deepEqual(
      await app.executeScript(
        "return [...document.querySelectorAll('li .name')].map((it) => it.textContent)",
      ),
      expected,
    ),
  );

/** Dispatches a click with the given click count, which WebDriver cannot set. */
async function dispatchClicks(app: AppDriver, name: string | RegExp, ...clickCounts: number[]) {
  const script = `for (const detail of arguments[1]) arguments[0].dispatchEvent(new MouseEvent("click", { bubbles: true, detail }))`;
  await app.executeScript(script, await app.findControl(name), clickCounts);
}

testWindow(
  "selects several servers by keyboard and pointer, and changes them with one undo",
  { files: { [GLOBAL_CONFIG]: fourServers }, keyring: false },
  async ({ app, home, waitForFile }) => {
    await app.focusControl(/^alpha Global/);
    await app.pressKeys("Shift+Down", "Shift+Down");
    await app.waitForText("3 servers selected");
    await app.assertAccessible();
    await app.pressKeys("Shift+F10");
    await app.waitForFocus("Test");
    await app.assertAccessible();
    await app.pressKeys("Down", "Down", "Enter");
    await app.waitForText("1 on, 3 off");
    await app.waitForFocus(/^delta Global/);
    await app.pressKeys("Ctrl+z");
    await waitForFile(GLOBAL_CONFIG, fourServers);
    await app.waitForText("4 on");
    await app.pressKeys("Ctrl+a");
    await app.waitForText("4 servers selected");
    await app.pressKeys("Delete");
    await app.waitForDialogText("Remove alpha, beta, delta and gamma");
    await app.clickControls("Remove", "Undo");
    await waitForFile(GLOBAL_CONFIG, fourServers);

    await app.clickControls(/^beta Global/);
    await app.clickWithPointer(/^gamma Global/, { modifier: "Shift" });
    await app.waitForText("3 servers selected");
    await app.clickWithPointer(/^delta Global/, { modifier: "Ctrl" });
    await app.waitForText("2 servers selected");
    await app.clickControls("Share…");
    await app.waitForDialogText(/2 install links.*"beta".*"gamma"/);
    await app.clickControls("Done");
    await app.pressKeys("Escape");
    await app.waitForText("beta", "h1");
    await app.clickWithPointer(/^gamma Global/, { modifier: "Ctrl" });
    await app.waitForText("2 servers selected");
    await app.clickWithPointer(/^gamma Global/, { button: 2 });
    await app.clickControls("Move to this project", "Move");
    await app.findControl(/^gamma Project/);
    assert.deepEqual(Object.keys(JSON.parse(home.readFile(PROJECT_CONFIG)).mcpServers), ["beta", "gamma"]);
  },
);

testWindow(
  "keeps the focus on its server when rows move, also behind a dialog",
  { files: { [GLOBAL_CONFIG]: formatConfig({ delta: node, gamma: node }) }, keyring: false },
  async ({ app, home }) => {
    await app.focusControl("delta, global");
    home.writeFile(GLOBAL_CONFIG, formatConfig({ beta: node, delta: node, gamma: node }));
    await app.waitForText("3 on");
    await app.waitForFocus("delta, global");
    await app.pressKeys("Ctrl+k");
    await app.waitForFocus(/^Search actions/);
    home.writeFile(GLOBAL_CONFIG, fourServers);
    await app.waitForText("4 on");
    await app.pressKeys("Escape");
    await app.waitForFocus("delta, global");
  },
);

const token = generateToken();

testWindow(
  "duplicates a server with its stored secret, and switches it under an unsaved name",
  {
    files: {
      [GLOBAL_CONFIG]: `{"mcpServers": {\n  // Production\n  "db": {"command": "node", "env": {"API_TOKEN": "${token}"}},\n  "web": {"command": "node"}\n}}`,
    },
    prepare: (home) => home.runCommand(join(BIN_DIRECTORY, "mcpdesk"), ["secrets", "move", "--yes"]),
  },
  async ({ app, home }) => {
    await app.focusControl(/^db Global/);
    await app.pressKeys("Ctrl+d");
    await app.waitForDialogText("db-copy uses the same stored secrets as db.");
    await app.pressKeys("Enter");
    await app.waitForFocus("Name");
    const text = home.readFile(GLOBAL_CONFIG);
    const servers = JSON.parse(text.replace("// Production", "")).mcpServers;
    assert.deepEqual(Object.keys(servers), ["db", "db-copy", "web"]);
    assert.deepEqual(servers["db-copy"], servers.db);
    assert.ok(!text.includes(token));

    await app.typeText("staging");
    await app.clickControls("db-copy, global", "Save");
    await app.findControl(/^staging Global.*Off/);
    await app.clickControls(/^Secrets/);
    await app.waitForText(/In the keychain ?Ready/);
  },
);

testWindow(
  "stays on the view that is opened while the selected server is switched off",
  { files: { [GLOBAL_CONFIG]: formatConfig({ db: node }) }, keyring: false },
  async ({ app, home }) => {
    await app.findControl("Command");
    // Tauri sends each request with `fetch`, so this delays the commit until `releaseCommit` is called.
    await app.executeScript(
      `const [originalFetch, { promise, resolve }] = [fetch, Promise.withResolvers()];
      window.releaseCommit = resolve;
      window.fetch = async (url, options) => {
        if (String(options?.body).includes("commitPreview")) {
          window.isCommitPending = true;
          await promise;
        }
        return originalFetch(url, options);
      };`,
    );
    await app.clickControls("db, global");
    await waitUntil(async () => assert.ok(await app.executeScript("return window.isCommitPending")));
    await app.clickControls(/^History/);
    await app.executeScript("releaseCommit()");
    await app.waitForText("Switched off db");

    // The page handles this change after everything that the switch has queued.
    home.runCommand(join(BIN_DIRECTORY, "mcpdesk"), ["rename", "db", "cache", "--yes"]);
    await app.waitForText(/History.*cache/, "main");
  },
);

const formatPortConfig = (PORT: unknown, names: string[]) =>
  formatConfig(Object.fromEntries(names.map((name) => [name, { ...node, env: { PORT } }])));
const BLOG_CONFIG = "code/blog/.cursor/mcp.json";

testWindow(
  "a double click keeps its undo, and a repeated problem is fixed at once in all projects",
  {
    files: {
      [GLOBAL_CONFIG]: formatPortConfig(80, ["api", "db", "web"]),
      [BLOG_CONFIG]: formatPortConfig(80, ["posts", "tags"]),
    },
    keyring: false,
    prepare: (home) =>
      home.runCommand(join(BIN_DIRECTORY, "mcpdesk"), ["projects", "add", home.resolvePath("code")]),
  },
  async ({ app, waitForFile }) => {
    // The second click arrives before the change is done, and then after it.
    await dispatchClicks(app, "web, global", 1, 1);
    await app.waitForText("2 on, 1 off");
    await dispatchClicks(app, "web, global", 2);
    await app.clickControls("Undo", "Problems 3");
    await app.waitForText("3 times");
    await app.waitForText("observed", ".heading small");
    await dispatchClicks(app, "Put the value in quotes", 1, 1);
    await app.waitForText("2 times");
    await dispatchClicks(app, "Put the value in quotes", 2);
    await app.clickControls("Undo");
    await waitForFile(GLOBAL_CONFIG, formatPortConfig(80, ["api", "db", "web"]));

    await app.clickControls(/^Project: storefront/, /^All projects/);
    await app.waitForText("In several projects");
    await app.tabToControl("Show 2 more");
    await app.pressKeys("Enter");
    await app.waitForText("tags blog");
    await app.assertAccessible();
    await app.clickControls("Fix all 5…", "Apply fixes");
    await waitForFile(GLOBAL_CONFIG, formatPortConfig("80", ["api", "db", "web"]));
    await waitForFile(BLOG_CONFIG, formatPortConfig("80", ["posts", "tags"]));
    await app.clickControls("Undo");
    await waitForFile(BLOG_CONFIG, formatPortConfig(80, ["posts", "tags"]));
  },
);

testWindow(
  "summarizes Test all, and filters and sorts by the results",
  {
    files: {
      [GLOBAL_CONFIG]: formatConfig({
        small: createNodeEntry("mock-stdio.mjs", "pages", "only"),
        wrong: { command: "sh", args: ["-c", "exit 3"] },
        large: createNodeEntry("everything.mjs", "stdio"),
      }),
    },
    keyring: false,
  },
  async ({ app, home, nativeWindow }) => {
    await app.clickControls("Test all");
    await app.waitForText("Tested 3 servers: 2 connected, 1 failed.");
    await app.assertAccessible();
    await app.tabToControl("Show why wrong failed");
    await app.pressKeys("Enter");
    await app.waitForText("wrong", "h1");
    await app.waitForText(/status 3|code 3/, "[role=tabpanel]");
    await app.fillField("Filter servers", "failed");
    await waitForRowNames(app, ["wrong"]);
    await app.fillField("Filter servers", "get-sum");
    await waitForRowNames(app, ["large"]);
    await app.waitForText("Tools: get-sum");
    await app.pressKeys("Escape");
    await app.clickControls("Sort by: Name", "Status");
    await waitForRowNames(app, ["wrong", "large", "small"]);
    await app.clickControls("Sort by: Status", "Tokens");
    await waitForRowNames(app, ["large", "small", "wrong"]);
    await app.clickControls("Sort by: Tokens", "File order");
    await waitForRowNames(app, ["small", "wrong", "large"]);
    await nativeWindow.close();
    await nativeWindow.waitUntilClosed();
    await (await AppDriver.startApp(home, [])).findControl("Sort by: File order");
  },
);

const createDatabaseEntry = (name: string) => ({
  command: "npx",
  args: ["-y", "@modelcontextprotocol/server-postgres", `postgresql://db.internal.example.com/${name}`],
});

testWindow(
  "displays the end in which similar commands differ, and the plugin servers without your own",
  {
    files: {
      [GLOBAL_CONFIG]: formatConfig({
        one: createDatabaseEntry("prod"),
        two: createDatabaseEntry("staging"),
      }),
      ".cursor/plugins/local/tracker/mcp.json": formatConfig({ issues: node }),
    },
    keyring: false,
  },
  async ({ app, home, nativeWindow }) => {
    await nativeWindow.resize(800, 560);
    const getVisibleText = `return [...document.querySelectorAll(".open code span")]
      .filter((it) => it.scrollWidth <= it.clientWidth).map((it) => it.textContent)`;
    await waitUntil(async () =>
      assert.deepEqual(await app.executeScript(getVisibleText), ["prod", "staging"]),
    );
    home.writeFile(GLOBAL_CONFIG, formatConfig({}));
    await app.waitForText("The listed servers come from plugins.");
    assert.ok(!(await app.getText()).includes("No servers yet"));
  },
);
