import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import {
  openCursorDatabase,
  formatApproval,
  writeCursorList,
  writeCursorWorkspace,
} from "./harness/cursor_state.ts";
import {
  BIN_DIRECTORY,
  GLOBAL_CONFIG,
  PROJECT_CONFIG,
  PROJECT_DIRECTORY,
  formatConfig,
  generateToken,
  testWindow,
  waitUntil,
  type WindowFixture,
} from "./harness/index.ts";
import { getServerScript } from "./harness/servers.ts";
import type { TestHome } from "./harness/test_home.ts";

const tokens = { SHOP_TOKEN: generateToken(), DB_PASSWORD: generateToken(""), WIKI_KEY: generateToken("") };
const computeDigest = (text: string) => createHash("sha256").update(text).digest("hex");

/** Exits unless its last argument, or else API_TOKEN, has the digest that is stored under its first argument. */
const SERVER_SCRIPT = `import { createHash } from "node:crypto";
const digests = ${JSON.stringify({
  shop: computeDigest(tokens.SHOP_TOKEN),
  db: computeDigest(`postgres://app:${tokens.DB_PASSWORD}@db/shop`),
  wiki: computeDigest(tokens.WIKI_KEY),
})};
const [name, credential = process.env.API_TOKEN] = process.argv.slice(2);
if (createHash("sha256").update(credential).digest("hex") !== digests[name]) process.exit(1);
process.argv.splice(2, Infinity, "pages", name);
await import(${JSON.stringify(getServerScript("mock-stdio.mjs"))});
`;

const createEntry = (args: string[], env?: Record<string, string>) => ({
  command: "mcpdesk",
  args: ["run", "--", "node", "server.mjs", ...args],
  env,
});
const servers = {
  shop: createEntry(["shop"], { API_TOKEN: "mcpdesk-secret:{SHOP_TOKEN}" }),
  db: createEntry(["db", "postgres://app:mcpdesk-secret:{DB_PASSWORD}@db/shop"]),
  wiki: createEntry(["wiki"], { API_TOKEN: "mcpdesk-secret:{WIKI_KEY}" }),
};
const GUIDANCE = "Create a <b>read-only</b> token in the shop's settings.";

function cloneRepository(home: TestHome) {
  const origin = "../origin";
  const config = formatConfig(servers).replace('    "shop"', `    // ${GUIDANCE}\n    "shop"`);
  home.writeFile(`${origin}/.cursor/mcp.json`, config);
  home.writeFile(`${origin}/server.mjs`, SERVER_SCRIPT);
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  for (const args of [["init"], ["add", "."], [...identity, "commit", "-m", "Add servers"]])
    home.runCommand("git", ["-C", home.resolvePath(origin), ...args]);
  home.runCommand("git", ["clone", home.resolvePath(origin), "."]);
  // Stands for the installation of mcpdesk, since a login shell resets PATH.
  home.writeFile(".profile", `export PATH="${BIN_DIRECTORY}:${home.env.PATH}"\n`);
}

testWindow(
  "reaches three working servers from a clone, with no secret on disk or in the shell",
  { prepare: cloneRepository },
  async ({ app, home, findFilesContaining }) => {
    await app.waitForText("Not ready: 3 values to enter.");
    await app.assertAccessible();
    await app.clickControls("Set up");
    await app.waitForText(GUIDANCE);
    for (const [name, token] of Object.entries(tokens)) await app.fillField(name, token);
    await app.assertAccessible();
    await app.pressKeys("Enter");
    await app.clickControls(/^Approve and test/);
    await app.waitForText("Ready. 3 servers passed the test.");
    await app.waitForText("Approvals and sign-ins in Cursor are unknown.");
    await app.assertAccessible();

    const loginEnvironment = home.runCommand("bash", ["-lic", "env"]);
    assert.match(loginEnvironment, /^PATH=/m);
    for (const token of Object.values(tokens)) {
      assert.deepEqual(await findFilesContaining(token), []);
      assert.ok(!loginEnvironment.includes(token));
      assert.ok(!(await app.getPageSource()).includes(token));
    }
    assert.equal(home.runCommand("git", ["status", "--porcelain", "--ignored"]), "");

    await app.clickControls("Undo");
    await app.waitForText("Not ready: 3 values to enter.");
  },
);

const notes = {
  command: "node",
  args: [getServerScript("mock-stdio.mjs"), "pages", "find"],
  envFile: ".env",
};

testWindow(
  "creates an env file without a keychain, and waits for the approval in Cursor",
  {
    keyring: false,
    files: {
      [PROJECT_CONFIG]: formatConfig({ notes }),
      [`${PROJECT_DIRECTORY}/.env.example`]: "# Ask the team lead.\nNOTES_TOKEN=\nREGION=eu\n",
      [`${PROJECT_DIRECTORY}/.gitignore`]: ".env\n",
    },
    prepare(home) {
      home.runCommand("git", ["init"]);
      writeCursorWorkspace(home, "1");
      const database = openCursorDatabase(home, "globalStorage");
      writeCursorList(database, "approvedProjectMcpServers", []);
      database.close();
    },
  },
  async ({ app, home }) => {
    const [token, envFile] = [generateToken(), `${PROJECT_DIRECTORY}/.env`];
    const getListTop = () =>
      app.executeScript("return document.querySelector('#filter').getBoundingClientRect().top");
    await app.findControl("Not now");
    const listTop = await getListTop();
    await app.clickControls("Not now");
    await waitUntil(() => assert.ok(existsSync(home.resolvePath(".local/share/mcpdesk/setup.json"))));
    await app.waitForTextAbsent("Not ready");
    assert.equal(await getListTop(), listTop, "The set-up bar moved the server list");
    await app.clickControls(/^Problems/, "Set up…");
    await app.waitForText("Ask the team lead.");
    // The template's defaults alone do not create the file.
    await app.clickControls("Save and test");
    await app.waitForText("No value was entered.");
    await app.fillField("NOTES_TOKEN", token);
    await app.clickControls("Save and test", /^Approve and test/);
    await app.waitForText(/Not ready: 1 step in Cursor.*1 tool/s);
    assert.equal(home.readFile(envFile), `NOTES_TOKEN=${token}\nREGION=eu\n`);
    assert.equal(statSync(home.resolvePath(envFile)).mode & 0o777, 0o600);

    const database = openCursorDatabase(home, "globalStorage");
    writeCursorList(database, "approvedProjectMcpServers", [
      formatApproval("project-0-storefront-notes", notes),
    ]);
    database.close();
    await app.waitForText("Ready. 1 server passed the test.");
  },
);

async function storeValue(app: WindowFixture["app"], value: string) {
  await app.fillField("Value", value);
  await app.clickControls("Store");
  await app.waitForTextAbsent("It is kept in the keychain");
  await app.clickControls(/^(Store|Apply)$/);
  await app.waitForTextAbsent("Cancel Store");
}

testWindow(
  "fills in a variable at its field, and a variable and an env file from a pasted link",
  {
    files: {
      [GLOBAL_CONFIG]: formatConfig({
        api: { command: "node", args: ["a"], env: { API_TOKEN: "${env:API_KEY}" } },
      }),
    },
  },
  async ({ app, home }) => {
    const token = generateToken();
    await app.clickControls("Fill in…");
    await storeValue(app, token);
    await waitUntil(() => assert.equal(home.runCommand("bash", ["-lc", "printenv API_KEY"]).trim(), token));

    const config = encodeURIComponent(
      btoa(JSON.stringify({ command: "node", env: { TOKEN: "${env:LINK_KEY}" }, envFile: ".env" })),
    );
    await app.copyToClipboard(`cursor://anysphere.cursor-deeplink/mcp/install?name=api&config=${config}`);
    await app.clickControls("Add server");
    await app.focusControl("What to add");
    await app.pressKeys("Ctrl+v");
    await app.clickControls("Rename", "Fill in LINK_KEY");
    await storeValue(app, generateToken());
    await app.waitForText(/LINK_KEY\s*is stored/);
    await app.clickControls("Add and set up…", "Import");
    await app.waitForText(/Enter values \.env/);
  },
);
