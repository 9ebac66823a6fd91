import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import {
  waitUntil,
  PROJECT_DIRECTORY,
  GLOBAL_CONFIG,
  generateToken,
  PROJECT_CONFIG,
  testWindow,
  formatConfig,
} from "./harness/index.ts";

const serverScript = join(import.meta.dirname, "../servers/everything.mjs");
const token = generateToken();

const readme = `# Everything

Add this to your configuration:

\`\`\`json
${formatConfig({ everything: { command: "node", args: [serverScript, "stdio"], env: { API_KEY: "<YOUR_API_KEY>" } } })}
\`\`\`
`;

testWindow(
  "imports a server from a pasted README without writing its secret to disk",
  {},
  async ({ app, home, findFilesContaining }) => {
    await app.waitForText("No servers yet");
    await app.copyToClipboard(readme);
    await app.pressKeys("Ctrl+v");
    await app.waitForFocus("API_KEY");
    await app.typeText(token);
    await app.assertAccessible();
    await app.pressKeys("Enter");
    await app.waitForFocus("Name");
    await app.waitForValue("Name", "everything");
    await app.waitForText("1 new secret will be kept out of the file");
    assert.ok(!(await app.getPageSource()).includes(token));
    assert.deepEqual(await findFilesContaining("everything.mjs"), []);

    await app.clickControls("Save");
    await app.waitForDialogText(/API_KEY everything .* Only this server/);
    await app.clickControls("Save");
    await app.waitForText("Added everything");
    assert.match(home.readFile(GLOBAL_CONFIG), /"API_KEY": "mcpdesk-secret:/);
    await app.clickControls("Test");
    await app.findControl(/^everything Global.* \d+ tools/);
    assert.deepEqual(await findFilesContaining(token), []);
  },
);

testWindow("opens a pasted command line in the form with its secret masked", {}, async ({ app }) => {
  await app.copyToClipboard(`claude mcp add notes -e NOTES_TOKEN=${token} -- node notes.js`);
  await app.clickControls("Paste a server…");
  await app.fillField("What to add", "Hello there.");
  await app.pressKeys("Enter");
  await app.waitForText("No MCP server was found");
  await app.pressKeys("Ctrl+a", "Ctrl+v");
  await app.waitForValue("Command", "node");
  await app.waitForText("1 new secret");
  assert.ok(!(await app.getPageSource()).includes(token));
});

testWindow("hides unparsable pasted text until the user reveals it", {}, async ({ app }) => {
  await app.copyToClipboard(`My token is\n${token}`);
  await app.pressKeys("Ctrl+v");
  await app.waitForText("No MCP server was found");
  assert.ok(!(await app.getPageSource()).includes(token));
  await app.clickControls("Show what was pasted");
  await app.waitForValue("What to add", `My token is\n${token}`);
});

testWindow(
  "keeps the selection when an import is rejected",
  { files: { [GLOBAL_CONFIG]: formatConfig({ api: { command: "node" } }) } },
  async ({ app, home }) => {
    await app.waitForValue("Command", "node");
    home.writeFile(PROJECT_CONFIG, "{ broken");
    await app.copyToClipboard(readme);
    await app.pressKeys("Ctrl+v");
    await app.waitForText("is broken");
    await app.clickControls("Project", "Continue");
    await app.waitForText("mcp.json", "dialog [role=alert]");
    await app.clickControls("Cancel");
    await app.waitForValue("Command", "node");
  },
);

const existingEntry = { command: "old" };
const windsurf = formatConfig({
  kept: { command: "new" },
  renamed: { serverUrl: "https://example.com/mcp" },
  replaced: { command: "node", env: { API_TOKEN: token } },
  resting: { command: "node", disabled: true, timeout: 60 },
  unwanted: { command: "node" },
});
const WINDSURF = ".codeium/windsurf/mcp_config.json";

for (const dark of [false, true]) {
  testWindow(
    `imports another client's servers as one change and resolves conflicts (${dark ? "dark" : "light"} theme)`,
    {
      files: {
        [GLOBAL_CONFIG]: formatConfig({
          kept: existingEntry,
          renamed: existingEntry,
          replaced: existingEntry,
        }),
        [WINDSURF]: windsurf,
      },
      dark,
    },
    async ({ app, home, findFilesContaining }) => {
      await app.clickControls("Add server");
      await app.waitForText("5 servers");
      await app.assertAccessible();
      await app.clickControls(/^Windsurf/, "Import unwanted", "Import renamed");
      await app.fillField("New name for renamed", "kept");
      await app.focusControl("Import replaced");
      await app.pressKeys("Tab", "Right", "Right");
      await app.clickControls("Preview 3 servers");
      await app.waitForText("The global file already has a server named kept");
      await app.fillField("New name for renamed", "web");
      await app.assertAccessible();
      await app.clickControls("Preview 3 servers");
      await app.waitForDialogText(/API_TOKEN replaced .* Only this server/);
      assert.ok(!(await app.getPageSource()).includes(token));
      await app.clickControls("Import");
      await app.waitForText("Imported 3 servers");

      const { mcpServers, disabledMcpServers } = JSON.parse(home.readFile(GLOBAL_CONFIG));
      const { replaced, ...others } = mcpServers;
      assert.deepEqual(others, {
        kept: existingEntry,
        renamed: existingEntry,
        web: { url: "https://example.com/mcp" },
      });
      assert.deepEqual(replaced.args, ["run", "--", "node"]);
      assert.deepEqual(disabledMcpServers, { resting: { command: "node" } });
      assert.deepEqual(await findFilesContaining(token), [WINDSURF]);
      assert.equal(home.readFile(WINDSURF), windsurf);
      await app.waitForValue("URL", "https://example.com/mcp");
    },
  );
}

testWindow(
  "focuses the client list on Import and after Back",
  { files: { [WINDSURF]: windsurf } },
  async ({ app }) => {
    await app.clickControls("Import…");
    await app.waitForFocus(/^Windsurf/);
    await app.pressKeys("Enter");
    await app.waitForFocus("Preview 5 servers");
    await app.clickControls("Back");
    await app.waitForFocus(/^Windsurf/);
    await app.pressKeys("Escape");
    await app.waitForFocus("Import…");
  },
);

const createRegistryEntry = (name: string) => ({
  name: `com.acme/${name}`,
  description: "<b>Notes</b> for teams",
  version: "1.2.3",
  packages: [
    {
      registryType: "npm",
      identifier: `@acme/${name}`,
      version: "1.2.3",
      transport: { type: "stdio" },
      environmentVariables: [
        { name: "TEAM", description: "Your team's name", isRequired: true },
        { name: "PIN", isRequired: true, isSecret: true },
      ],
    },
  ],
});

testWindow(
  "queries the registry only on request and paginates the results",
  {},
  async ({ app, home, findFilesContaining }) => {
    const requests: string[] = [];
    const registry = createServer(({ url = "" }, response) => {
      requests.push(url);
      const [name, metadata] = url.includes("cursor=2") ? ["notes", {}] : ["notes-old", { nextCursor: "2" }];
      response.end(JSON.stringify({ servers: [{ server: createRegistryEntry(name) }], metadata }));
    }).unref();
    await once(registry.listen(0, "127.0.0.1"), "listening");
    const registryUrl = `http://127.0.0.1:${(registry.address() as AddressInfo).port}`;

    await app.clickControls("Add server", "Change registry");
    await app.fillField("Registry address", registryUrl);
    await app.assertAccessible();
    await app.clickControls("Use");
    await app.waitForText(registryUrl);
    await app.fillField("What to add", "notes");
    await app.pressKeys("Enter");
    await app.waitForText("Search the registry for it?");
    assert.equal(requests.length, 0);
    await app.waitForFocus("Search the registry");
    await app.pressKeys("Enter");
    await app.clickControls("More results");
    await app.findControl("Add npm com.acme/notes");
    await app.waitForText("<b>Notes</b> for teams");
    await app.assertAccessible();

    await app.clickControls("Add npm com.acme/notes", "Back");
    await once(registry.close(), "close");
    await app.clickControls("Add npm com.acme/notes");
    await app.fillField("TEAM", "blue");
    await app.fillField("PIN", "otterly");
    await app.clickControls("Continue", "Save");
    await app.waitForDialogText(/PIN .* Only this server/);
    await app.clickControls("Save");
    await waitUntil(() => assert.match(home.readFile(GLOBAL_CONFIG), /@acme\/notes@1\.2\.3/));
    assert.deepEqual(await findFilesContaining("otterly"), []);

    await app.clickControls("Add server");
    await app.waitForText(registryUrl);
    await app.fillField("What to add", "notes");
    await app.clickControls("Search the registry");
    await app.waitForText("you may be offline");
  },
);

testWindow("searches the registry URL being edited and validates input values", {}, async ({ app }) => {
  const options = Array.from({ length: 120 }, (_, index) => ({
    type: "named",
    name: `--limit${index}`,
    format: "number",
  }));
  const server = createRegistryEntry("notes");
  const packages = server.packages.map((item) => ({ ...item, packageArguments: options }));
  const registry = createServer((_, response) =>
    response.end(JSON.stringify({ servers: [{ server: { ...server, packages } }] })),
  ).unref();
  await once(registry.listen(0, "127.0.0.1"), "listening");
  const registryUrl = `http://127.0.0.1:${(registry.address() as AddressInfo).port}`;

  await app.clickControls("Add server", "Change registry");
  await app.fillField("Registry address", `${registryUrl}/previous`);
  await app.clickControls("Use", "Change registry");
  await app.fillField("Registry address", "not an address");
  await app.fillField("What to add", "notes");
  await app.clickControls("Search the registry");
  await app.waitForText("Invalid registry URL: expected an http or https URL");
  const paths: string[] = [];
  registry.on("request", ({ url = "" }) => paths.push(url.split("?")[0] ?? ""));
  await app.fillField("Registry address", `${registryUrl}/typed`);
  await app.clickControls("Search the registry", "Add npm com.acme/notes", "Show 120 optional settings");
  assert.deepEqual(paths, ["/typed/v0.1/servers"]);

  await app.fillField("--limit119", "many");
  await app.clickControls("Continue");
  await app.waitForText('"--limit119" is not a number');
  await app.fillField("--limit119", "5");
  await app.clickControls("Continue");
  await app.waitForValue("Command", "npx");
});

testWindow(
  "imports a server from another client's project config into the project scope",
  {
    files: {
      [PROJECT_CONFIG.replace(".cursor/mcp.json", ".mcp.json")]: formatConfig({
        tool: { command: "node", args: ["tool.js"] },
      }),
    },
  },
  async ({ app, home }) => {
    await app.clickControls("Add server", /^Claude Code/, "Save");
    await app.waitForText("Added tool");
    assert.deepEqual(JSON.parse(home.readFile(PROJECT_CONFIG)).mcpServers.tool.args, ["tool.js"]);
  },
);

testWindow(
  "exports an install link that omits the secret and can be imported",
  { files: { [GLOBAL_CONFIG]: formatConfig({ api: { command: "node", env: { API_TOKEN: token } } }) } },
  async ({ app, home }) => {
    await app.clickControls("More", "Share…");
    await app.waitForText("To use it, others must set MCP_API_API_TOKEN");
    await app.assertAccessible();
    await app.clickControls("Copy link");
    await app.waitForText("Copied");
    await app.clickControls("Done");
    await app.pressKeys("Ctrl+v");
    await app.waitForText("The global file has a different server with this name");
    await app.clickControls("Project", "Continue", "Save");
    await app.waitForText("Added api");
    assert.deepEqual(JSON.parse(home.readFile(PROJECT_CONFIG)).mcpServers.api.env, {
      API_TOKEN: "${env:MCP_API_API_TOKEN}",
    });
  },
);

testWindow(
  "lists plugin servers masked and reports a duplicate on import",
  {
    files: {
      ".cursor/plugins/local/tracker/mcp.json": formatConfig({
        issues: { url: "https://example.com/mcp", headers: { Authorization: `Bearer ${token}` } },
      }),
    },
  },
  async ({ app }) => {
    await app.waitForText("From plugins");
    await app.assertAccessible();
    await app.clickControls(/^issues/);
    await app.waitForText("Bearer ••••");
    await app.assertAccessible();
    assert.ok(!(await app.getPageSource()).includes(token));
    await app.clickControls("Close", "Add server");
    await app.fillField("What to add", "https://example.com/mcp");
    await app.pressKeys("Enter");
    await app.waitForText('plugin "tracker" already provides "issues"');
  },
);

const configWithSecret = formatConfig({
  local: { command: "node", env: { API_TOKEN: token } },
  other: { command: "node" },
});

testWindow(
  "preselects an env file on import when the keychain is unavailable",
  { keyring: false },
  async ({ app, findFilesContaining }) => {
    await app.copyToClipboard(configWithSecret);
    await app.pressKeys("Ctrl+v");
    await app.clickControls("Preview 2 servers");
    await app.waitForDialogText("There is no keychain");
    await app.waitForFocus("Import");
    assert.deepEqual(await findFilesContaining(token), []);
    await app.waitForText("will be in plaintext");
    await app.clickControls("Import");
    await app.waitForText("Imported 2 servers");
    assert.deepEqual(await findFilesContaining(token), [".cursor/secrets/local.env"]);
  },
);

testWindow(
  "preselects another destination when the default is unavailable",
  {
    prepare: (home) => {
      home.env.SHELL = "/bin/tcsh";
      home.runCommand("git", ["init", "--quiet", home.root]);
    },
  },
  async ({ app, findFilesContaining }) => {
    await app.copyToClipboard(configWithSecret);
    await app.pressKeys("Ctrl+v");
    await app.clickControls("Preview 2 servers");
    await app.waitForDialogText(/Environment variable: .*tcsh/);
    await app.assertAccessible();
    await app.clickControls(/^Env file/);
    await app.waitForText("will be in plaintext");
    await app.clickControls("Import");
    await app.waitForText("Imported 2 servers");
    assert.deepEqual(await findFilesContaining(token), [".cursor/secrets/local.env"]);
  },
);

testWindow(
  "reports working directory changes when importing a project server globally",
  {
    files: {
      [`${PROJECT_DIRECTORY}/.mcp.json`]: formatConfig({
        git: { command: "uvx", args: ["mcp-server-git"] },
        build: { command: "cargo", args: ["run"] },
      }),
    },
  },
  async ({ app }) => {
    await app.clickControls("Add server", /Claude Code/);
    await app.waitForDialogText("Found 2 servers");
    await app.waitForTextAbsent("directory");
    await app.clickControls("Global");
    await app.waitForDialogText("import it into that project's file instead");
    await app.waitForDialogText("sh changes to that directory");
  },
);
