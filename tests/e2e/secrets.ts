import assert from "node:assert/strict";
import type { TestHome } from "./harness/test_home.ts";
import { waitUntil, GLOBAL_CONFIG, generateToken, testWindow, formatConfig } from "./harness/index.ts";

type ServerEntry = {
  command: string;
  args: string[];
  env?: Record<string, string>;
  headers?: Record<string, string>;
};

const [token, key, password, bearer] = [
  generateToken(),
  generateToken("sk-"),
  generateToken(""),
  generateToken(""),
];
const reporterScript = "console.log(JSON.stringify([process.argv.slice(2), process.env.API_TOKEN]))";
const readEntries = (home: TestHome): Record<string, ServerEntry> =>
  JSON.parse(home.readFile(GLOBAL_CONFIG)).mcpServers;

/**
 * Expands `${env:NAME}` in `text` from a new login shell, as Cursor does at startup. The variable export at
 * shell startup times out within 1 s, so callers may need to retry under load.
 */
const expandVariables = (home: TestHome, text = "") =>
  text
    .replace("${userHome}", home.root)
    .replace(/\$\{env:(\w+)\}/g, (_, name) => home.runCommand("bash", ["-ilc", `printf %s "$${name}"`]));

/** Starts the server `name` as Cursor does, and returns the arguments and token that it received. */
function runServer(home: TestHome, name: string) {
  const {
    command,
    args,
    env = {},
  } = readEntries(home)[name] ?? assert.fail(`Server ${name} is missing from ${GLOBAL_CONFIG}`);
  const entryEnv = Object.fromEntries(
    Object.entries(env).map(([name, value]) => [name, expandVariables(home, value)]),
  );
  return JSON.parse(
    home.runCommand(
      command,
      args.map((arg) => expandVariables(home, arg)),
      { ...home.env, ...entryEnv },
    ),
  );
}

const createStdioEntry = (args: string[], env?: object) => ({
  command: "node",
  args: ["${userHome}/report.js", ...args],
  env,
});
const remote = { url: "https://example.com/mcp", headers: { Authorization: `Bearer ${bearer}` } };
const database = `postgresql://app:${password}@localhost/shop`;
const profile = "export EDITOR=vi\n";
const createWindowOptions = (servers: object) => ({
  files: { [GLOBAL_CONFIG]: formatConfig(servers), "report.js": reporterScript, ".profile": profile },
});

testWindow(
  "exports a moved secret to a new login shell without writing it to disk",
  createWindowOptions({ api: createStdioEntry([], { API_TOKEN: token, LEVEL: "info" }) }),
  async ({ app, home, findFilesContaining }) => {
    // Save a change first, so that the history also contains the secret.
    await app.fillField("Value of LEVEL", "debug");
    await app.clickControls("Save", "Dismiss", "Move secret…");
    await app.clickControls(/^Environment variable/);
    await app.waitForText("${env:MCP_API_API_TOKEN}");
    await app.assertAccessible();
    assert.ok(!(await app.getPageSource()).includes(token));
    await app.clickControls("Move");
    await app.waitForText("Undo");
    assert.equal(
      home.readFile(GLOBAL_CONFIG),
      formatConfig({ api: createStdioEntry([], { API_TOKEN: "${env:MCP_API_API_TOKEN}", LEVEL: "debug" }) }),
    );
    await waitUntil(() => assert.equal(expandVariables(home, "${env:MCP_API_API_TOKEN}"), token));
    assert.deepEqual(await findFilesContaining(token), []);
  },
);

const mixedServers = {
  api: createStdioEntry(["--api-key", key], { API_TOKEN: token }),
  db: createStdioEntry([database]),
  web: remote,
};

testWindow(
  "passes the same values to servers after all secrets are moved",
  createWindowOptions(mixedServers),
  async ({ app, home, waitForFile, findFilesContaining }) => {
    const before = [runServer(home, "api"), runServer(home, "db")];
    assert.deepEqual(before, [
      [["--api-key", key], token],
      [[database], null],
    ]);
    await app.clickControls("Secrets 4", "Move all…", "Move");
    await app.waitForText("Stored safely 4");
    await app.assertAccessible();
    assert.deepEqual([runServer(home, "api"), runServer(home, "db")], before);
    assert.deepEqual(readEntries(home).web?.args, ["run", "--remote"]);
    for (const secret of [token, key, password, bearer])
      assert.deepEqual(await findFilesContaining(secret), []);

    await app.clickControls("Put everything back…", "Put everything back");
    await waitForFile(GLOBAL_CONFIG, formatConfig(mixedServers));
    await waitForFile(".profile", profile);
  },
);

testWindow(
  "preserves a masked value during adjacent edits without sending it to the page",
  createWindowOptions({ db: createStdioEntry([database]) }),
  async ({ app, waitForFile, findFilesContaining }) => {
    const assertPasswordMasked = async () => assert.ok(!(await app.getPageSource()).includes(password));
    await app.focusControl("Arguments 2");
    await app.pressKeys("Ctrl+End");
    await app.typeText("_test");
    await assertPasswordMasked();
    await app.clickControls("JSON");
    await app.moveCaretAfter("postgresql://app");
    await app.typeText("2");
    await assertPasswordMasked();
    await app.clickControls("Show diff");
    await app.waitForDialogText(/app2:•+@localhost\/shop_test/);
    await assertPasswordMasked();
    await app.clickControls("Save");
    const edited = database.replace("app", "app2") + "_test";
    await waitForFile(GLOBAL_CONFIG, formatConfig({ db: createStdioEntry([edited]) }));

    await app.clickControls("Form", "Show Arguments 2");
    await app.waitForValue("Arguments 2", edited);
    await app.clickControls("Hide Arguments 2");
    await waitUntil(assertPasswordMasked);

    // One Backspace deletes the entire mask.
    await app.focusControl("Arguments 2");
    await app.pressKeys(
      "Ctrl+End",
      ...Array<string>("@localhost/shop_test".length).fill("Left"),
      "Backspace",
    );
    await app.waitForValue("Arguments 2", "postgresql://app2:@localhost/shop_test");
    assert.deepEqual(
      (await findFilesContaining("••••")).filter((file) => file === GLOBAL_CONFIG),
      [],
    );
  },
);

testWindow(
  "stores, reveals, replaces and restores a typed secret",
  createWindowOptions({ api: createStdioEntry([]) }),
  async ({ app, home, waitForFile, findFilesContaining }) => {
    await app.clickControls("Add variable");
    await app.typeText("API_TOKEN");
    await app.pressKeys("Tab");
    await app.typeText(token);
    await app.waitForText("1 new secret");
    await app.clickControls("Show diff");
    await app.waitForText("Keep it in the file");
    await app.clickControls("Save");
    await app.findControl("In the keychain");
    assert.deepEqual(runServer(home, "api"), [[], token]);
    assert.deepEqual(await findFilesContaining(token), []);
    assert.ok(!(await app.getPageSource()).includes(token));
    await app.waitForValue("Command", "node");

    await app.clickControls("Secrets", /^Show /);
    await app.waitForText(token);
    const rotated = generateToken();
    await app.clickControls("Rotate API_TOKEN");
    await app.fillField("New value", rotated);
    await app.assertAccessible();
    await app.clickControls("Rotate");
    await app.waitForText(rotated);
    assert.deepEqual(runServer(home, "api"), [[], rotated]);
    await app.clickControls("More for API_TOKEN", "Put back in the file…", "Put back");
    await waitForFile(GLOBAL_CONFIG, formatConfig({ api: createStdioEntry([], { API_TOKEN: rotated }) }));
    await app.waitForText("No known file uses it");
    await app.clickControls("Show 1 previous value", /^More for Previous/, "Forget…", "Forget");
    await app.waitForText("Forgot");
    await app.clickControls("Dismiss");
    await app.waitForTextAbsent("Previous");
  },
);

testWindow(
  "moves a stored secret to another destination",
  createWindowOptions({ api: createStdioEntry([], { API_TOKEN: token }) }),
  async ({ app, home, waitForFile, findFilesContaining }) => {
    await app.clickControls("Secrets 1", "Move API_TOKEN", "Move");
    await app.waitForText("Stored safely 1");
    await app.clickControls("More for API_TOKEN", "Move elsewhere…");
    await app.waitForDialogText(/Keychain: Current location.*MCP_API_API_TOKEN/);
    assert.ok(!(await app.getPageSource()).includes(token));
    await app.clickControls("Move");
    await waitForFile(
      GLOBAL_CONFIG,
      formatConfig({ api: createStdioEntry([], { API_TOKEN: "${env:MCP_API_API_TOKEN}" }) }),
    );
    await app.findControl("More for MCP_API_API_TOKEN");
    await waitUntil(() => assert.deepEqual(runServer(home, "api"), [[], token]));
    assert.deepEqual(await findFilesContaining(token), []);
  },
);

testWindow(
  "stores a value for a referenced, unset variable",
  createWindowOptions({ api: createStdioEntry([], { API_TOKEN: "${env:TEAM_TOKEN}" }) }),
  async ({ app, home, findFilesContaining }) => {
    await app.clickControls("Secrets", "Fill in TEAM_TOKEN");
    await app.fillField("Value", token);
    await app.clickControls("Store");
    await app.waitForText("Cancel Store");
    await app.clickControls("Store");
    await app.waitForText("Stored safely 1");
    await waitUntil(() => assert.deepEqual(runServer(home, "api"), [[], token]));
    assert.deepEqual(await findFilesContaining(token), []);
  },
);

testWindow(
  "preselects an env file when the keychain is unavailable",
  { ...createWindowOptions({ api: createStdioEntry([], { API_TOKEN: token }) }), keyring: false },
  async ({ app, home, findFilesContaining }) => {
    const before = home.readFile(GLOBAL_CONFIG);
    await app.clickControls("Move secret…");
    await app.waitForDialogText("Keychain, Environment variable: There is no keychain.");
    await app.waitForText('"envFile"');
    assert.equal(home.readFile(GLOBAL_CONFIG), before);
    await app.clickControls("Move");
    await app.waitForText("Moved");
    assert.match((await findFilesContaining(token)).join(), /^[^,]*env[^,]*$/);
  },
);

testWindow(
  "marks and unmarks a value as a secret",
  createWindowOptions({ api: createStdioEntry(["plain-words"]) }),
  async ({ app }) => {
    await app.clickControls("Mark Arguments 2 as a secret");
    await app.findControl("Secrets 1");
    await app.findControl("Show Arguments 2");
    assert.ok(!(await app.getPageSource()).includes("plain-words"));
    await app.clickControls("Not a secret");
    await app.waitForValue("Arguments 2", "plain-words");
    await app.findControl("Secrets");
  },
);
