import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import {
  BIN_DIRECTORY,
  GLOBAL_CONFIG,
  PROJECT_CONFIG,
  formatConfig,
  generateToken,
  testWindow,
  type WindowOptions,
} from "./harness/index.ts";

const getConfigPath = (project: string) => `code/${project}/.cursor/mcp.json`;
const createNotesServer = (port: string) => ({ command: "node", args: ["--port", port] });

const createOptions = (files: Record<string, string>): WindowOptions => ({
  files,
  keyring: false,
  prepare: (home) =>
    home.runCommand(join(BIN_DIRECTORY, "mcpdesk"), ["projects", "add", home.resolvePath("code")]),
});

const token = generateToken();
const sampleFiles = {
  [GLOBAL_CONFIG]: formatConfig({ notes: createNotesServer("80") }),
  [PROJECT_CONFIG]: formatConfig({ shop: { command: "node" } }),
  [getConfigPath("bank/api")]: formatConfig({ notes: { type: "stdio", ...createNotesServer("80") } }),
  [getConfigPath("blog/api")]: formatConfig({ notes: { ...createNotesServer("81"), env: { TOKEN: token } } }),
};

testWindow(
  "the table shows which entry wins and which copies differ, and opens any entry",
  createOptions(sampleFiles),
  async ({ app, home, waitForFile }) => {
    await app.clickControls(/^Project: storefront/);
    await app.waitForText(/api \(blog\) 1 server · \d problems? · 1 plaintext secret/, "[role=menu]");
    await app.assertAccessible();
    await app.clickControls(/^All projects/);
    await app.findControl("notes in storefront: Global");
    await app.findControl("notes in api (bank): Overrides");
    await app.findControl(/^notes in api \(blog\): Overrides 1 problem differs in args, env\.TOKEN/);
    await app.assertAccessible();

    await app.clickControls("notes 2 versions");
    await app.waitForDialogText("args --port 80 --port 81");
    assert.ok(!(await app.getPageSource()).includes(token));
    await app.assertAccessible();
    await app.clickControls("Done", "notes in api (bank): Overrides");
    await app.waitForText("~/code/bank/api", "[aria-label=Location]");

    await app.fillField("Command", "bash");
    await app.clickControls("Back to the table");
    await app.waitForDialogText("Save your changes to notes?");
    await app.clickControls("Save");
    const saved = formatConfig({ notes: { type: "stdio", ...createNotesServer("80"), command: "bash" } });
    await waitForFile(getConfigPath("bank/api"), saved);
    await app.waitForFocus(/^notes in api \(bank\): Overrides.* differs in command/);
    await app.pressKeys("Down");
    await app.waitForFocus(/^shop in api \(bank\): None/);

    await app.clickControls("More for shop", "Share…");
    await app.waitForDialogText('"shop"');
    await app.pressKeys("Escape");

    home.writeFile(getConfigPath("blog/api"), formatConfig({ posts: { command: "node" } }));
    await app.findControl("posts in api (blog): Project");
    await app.clickControls("History");
    await app.waitForText("Edit notes");
  },
);

testWindow(
  "Problems covers every project, and is inconclusive while a project is unreadable",
  createOptions({
    [getConfigPath("blog")]: formatConfig({ posts: { command: "node", env: { PORT: 80 } } }),
    [getConfigPath("wiki")]: '{"mcpServers": {"pages": {"command": "node"} "other": {"command": "node"}}}',
  }),
  async ({ app, home, waitForFile }) => {
    await app.clickControls(/^Project: storefront/, /^All projects/);
    await app.findControl("posts in wiki: Unknown");
    await app.clickControls(/^Problems/);
    await app.waitForText("Not included: wiki (cannot be read)");
    await app.waitForText("blog ~/code/blog");
    await app.assertAccessible();
    home.writeFile(getConfigPath("wiki"), formatConfig({}));
    await app.waitForTextAbsent("wiki");
    await app.clickControls("Put the value in quotes");
    await waitForFile(
      getConfigPath("blog"),
      formatConfig({ posts: { command: "node", env: { PORT: "80" } } }),
    );
    await app.waitForText("No problems");

    fs.rmSync(home.resolvePath(getConfigPath("wiki")));
    fs.mkdirSync(home.resolvePath(getConfigPath("wiki")));
    await app.waitForText("Not included: wiki (cannot be read)");
    await app.waitForTextAbsent("No problems");
  },
);

testWindow(
  "opens a dropped workspace file as its projects, and removes a search directory",
  createOptions({
    ...sampleFiles,
    "team.code-workspace": '{"folders": [{"path": "code/bank/api"}, {"path": "code/deleted"}]} // comment',
  }),
  async ({ app, home, nativeWindow }) => {
    await app.waitForText("shop Project");
    await nativeWindow.dropPath(home.resolvePath("team.code-workspace"));
    await app.findControl("notes in api (bank): Overrides");
    await app.waitForText("Not included: deleted (missing)");
    assert.doesNotMatch(await app.getText("[role=grid]"), /blog|storefront/);

    await app.clickControls(
      /^Project: team/,
      "Search directories…",
      "Remove ~/code",
      "Done",
      /^Project: team/,
    );
    await app.waitForText(/Workspaces team/, "[role=menu]");
    await app.waitForTextAbsent("blog");
    await app.typeText("storefr");
    await app.pressKeys("Enter");
    await app.waitForText("shop Project");
  },
);

testWindow(
  "renders a long project menu in part, and reaches its end by scrolling and by keyboard",
  {
    prepare: (home) => {
      for (let index = 10; index < 50; index++)
        home.writeFile(`many/p${index}/.cursor/mcp.json`, formatConfig({ db: { command: "node" } }));
      home.runCommand(join(BIN_DIRECTORY, "mcpdesk"), ["projects", "add", home.resolvePath("many")]);
    },
  },
  async ({ app }) => {
    await app.clickControls(/^Project: /);
    assert.doesNotMatch(await app.waitForText(/41 projects.*p10/, "[role=menu]"), /p49/);
    await app.executeScript("document.querySelector('[role=menu]').scrollTop = 10000");
    await app.findControl(/^p49 /);
    await app.pressKeys("Escape");
    await app.clickControls(/^Project: /);
    await app.pressKeys("Down", "End");
    await app.waitForFocus(/^p49 /);
  },
);
