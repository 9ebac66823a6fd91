// Tests that the GUI refreshes when git state, env files, the project directory or the shell profile change.
import assert from "node:assert/strict";
import { renameSync, rmSync } from "node:fs";
import {
  PROJECT_DIRECTORY,
  GLOBAL_CONFIG,
  generateToken,
  PROJECT_CONFIG,
  testWindow,
  formatConfig,
} from "./harness/index.ts";

const token = generateToken();
const withSecret = formatConfig({ api: { command: "node", env: { API_TOKEN: token } } });

testWindow(
  "updates findings when the git status changes",
  { files: { [PROJECT_CONFIG]: withSecret } },
  async ({ app, home }) => {
    await app.clickControls("Problems 1");
    await app.waitForText("readable by any process with access to the file");
    home.runCommand("git", ["init"]);
    await app.waitForText("git does not ignore this file");
    home.runCommand("git", ["add", "."]);
    await app.waitForText("git tracks this file");
    home.runCommand("git", ["rm", "--cached", "-r", "."]);
    await app.waitForText("git does not ignore this file");
    home.writeFile(`${PROJECT_DIRECTORY}/.gitignore`, ".cursor\n");
    await app.waitForText("readable by any process with access to the file");
  },
);

const formatSingleServerConfig = (argument: string) => formatConfig({ [argument]: { command: "node" } });

testWindow(
  "watches a project directory that is recreated after deletion or rename",
  { files: { [PROJECT_CONFIG]: formatSingleServerConfig("first-clone") } },
  async ({ app, home }) => {
    await app.waitForText("first-clone");
    rmSync(home.resolvePath("code"), { recursive: true });
    await app.waitForText("No servers");
    home.writeFile(PROJECT_CONFIG, formatSingleServerConfig("second-clone"));
    await app.waitForText("second-clone");
    renameSync(home.resolvePath("code"), home.resolvePath("code.old"));
    home.writeFile(PROJECT_CONFIG, formatSingleServerConfig("third-clone"));
    await app.waitForText("third-clone");
  },
);

testWindow(
  "reports and repairs a shadowed shell profile line",
  { files: { [GLOBAL_CONFIG]: withSecret } },
  async ({ app, home }) => {
    await app.clickControls("Move secret…", /^Environment variable/);
    await app.waitForText("${env:MCP_API_API_TOKEN}");
    await app.clickControls("Move", "Dismiss", /^Secrets/);
    await app.waitForText(/Stored safely 1 MCP_API_API_TOKEN/);

    home.writeFile(".bash_profile", `export PATH='${home.env.PATH}'\n`);
    await app.waitForText("no longer runs mcpdesk's profile line");
    await app.clickControls(/^Problems/, "Export the variable again…");
    await app.waitForText("~/.bash_profile");
    await app.clickControls("Apply fix");
    await app.waitForText("No problems");
    assert.equal(home.runCommand("bash", ["-ilc", 'printf %s "$MCP_API_API_TOKEN"']), token);
  },
);

testWindow(
  "updates findings when an env file changes",
  { files: { [PROJECT_CONFIG]: formatConfig({ api: { command: "node", envFile: "config/.env" } }) } },
  async ({ app, home }) => {
    const envFile = `${PROJECT_DIRECTORY}/config/.env`;
    await app.clickControls("Problems 1");
    home.writeFile(envFile, "MODE=fast\n");
    await app.waitForText("No problems");
    home.writeFile(envFile, "export MODE=fast\n");
    await app.waitForText("Line 1 of this env file");
    home.writeFile(envFile, "MODE=fast\n");
    await app.waitForTextAbsent("Line 1 of this env file");
  },
);

testWindow(
  "reports no success until the login shell environment is loaded",
  {
    files: {
      [GLOBAL_CONFIG]: formatConfig({ api: { command: "node" } }),
      ".bash_profile": "until [ -e ~/continue ]; do sleep 0.1; done; exit\n",
    },
  },
  async ({ app, home }) => {
    await app.clickControls("Problems");
    await app.waitForText(/Still checking|Partly checked/);
    home.writeFile("continue", "");
    await app.waitForText(/Cannot read the environment.*Partly checked/);
    home.writeFile(".bash_profile", `export PATH='${home.env.PATH}'\n`);
    await app.clickControls("Recheck");
    await app.waitForText("No problems");
  },
);
