import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { GLOBAL_CONFIG, PROJECT_CONFIG, formatConfig, testWindow } from "./harness/index.ts";
import { startHttpServer } from "./harness/servers.ts";

const formatNotesConfig = (spec: string) => formatConfig({ notes: { command: "npx", args: ["-y", spec] } });

testWindow(
  "pins a package, then finds, tests and saves an update whose tools changed",
  { files: { [PROJECT_CONFIG]: formatNotesConfig("@acme/notes@^1") } },
  async ({ app, home, waitForFile }) => {
    const origin = await startHttpServer(home, "package-registry.mjs", home.resolvePath("verdaccio"));
    home.writeFile(".npmrc", `registry=${origin}\n`);
    await app.waitForValue("Version", "^1");
    assert.doesNotMatch(await app.getText("main"), /Package/);
    await app.waitForText("has no exact version");
    await app.clickControls("Pin");
    await waitForFile(PROJECT_CONFIG, formatNotesConfig("@acme/notes@1.1.0"));
    await app.waitForValue("Version", "1.1.0");

    await app.activateControls("Check for updates");
    await app.waitForDialogText("New: 2.0.0");
    await app.assertAccessible();
    await app.activateControls("Update notes…");
    await app.findControl("Test the new version");
    await app.assertAccessible();
    await app.activateControls("Test the new version");
    await app.waitForText(/npx -y @acme\/notes@1\.1\.0.*npx -y @acme\/notes@2\.0\.0/);
    assert.ok(!existsSync(home.resolvePath(".npm/_npx")), "npx ran before the approval");
    await app.assertAccessible();
    await app.activateControls("Approve and test");
    await app.waitForText("1 added, 1 removed, 1 changed");
    await app.waitForText(/delete_note.*list_notes.*read_note.*uploads it.*"url".*readOnlyHint/);
    await app.assertAccessible();
    assert.equal(home.readFile(PROJECT_CONFIG), formatNotesConfig("@acme/notes@1.1.0"));

    await app.activateControls("Update");
    await waitForFile(PROJECT_CONFIG, formatNotesConfig("@acme/notes@2.0.0"));
    await app.clickControls("Undo");
    await waitForFile(PROJECT_CONFIG, formatNotesConfig("@acme/notes@1.1.0"));
  },
);

testWindow(
  "keeps the Package field while its partial value matches another argument",
  {
    files: { [GLOBAL_CONFIG]: formatConfig({ tool: { command: "npx", args: ["--package=old@1", "cli"] } }) },
  },
  async ({ app }) => {
    await app.fillField("Package", "cli");
    await app.waitForValue("Arguments 1", "--package=cli@1");
    await app.typeText("-tools");
    await app.waitForValue("Arguments 1", "--package=cli-tools@1");
  },
);

testWindow(
  "edits the package and the version inside a one-string command",
  { files: { [GLOBAL_CONFIG]: formatConfig({ tool: { command: "npx -y old@1 --flag" } }) } },
  async ({ app, waitForFile }) => {
    await app.fillField("Package", "@scope/new");
    await app.fillField("Version", "2.0.0");
    await app.waitForValue("Command", "npx -y @scope/new@2.0.0 --flag");
    await app.clickControls("Save");
    await waitForFile(GLOBAL_CONFIG, formatConfig({ tool: { command: "npx -y @scope/new@2.0.0 --flag" } }));
  },
);

testWindow(
  "asks before it pins a package that the policy rejects",
  {
    files: {
      [PROJECT_CONFIG]: formatConfig({ tool: { command: "npx", args: ["-y", "tool"] } }),
      [PROJECT_CONFIG.replace("mcp.json", "mcpdesk.json")]: `{"allowedPackages": {}}`,
    },
  },
  async ({ app, home, waitForFile }) => {
    const origin = await startHttpServer(home, "mock-indexes.mjs", home.resolvePath("requests"));
    home.writeFile(".npmrc", `registry=${origin}/npm\n`);
    await app.clickControls("Pin");
    await app.waitForDialogText("policy does not allow the package");
    await app.assertAccessible();
    await app.clickControls("Pin");
    await waitForFile(PROJECT_CONFIG, formatConfig({ tool: { command: "npx", args: ["-y", "tool@2.0.0"] } }));
  },
);
