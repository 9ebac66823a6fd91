import assert from "node:assert/strict";
import {
  PROJECT_DIRECTORY,
  GLOBAL_CONFIG,
  PROJECT_CONFIG,
  testWindow,
  formatConfig,
} from "./harness/index.ts";

const repairedConfig = `{
  "mcpServers": {
    "one": { "command": "node" },
    "two": { "command": "node" }
  }
}
`;
const invalidConfig = repairedConfig.replace("},", "}");

testWindow(
  "opens an invalid file at its syntax error and repairs it",
  { files: { [PROJECT_CONFIG]: invalidConfig } },
  async ({ app, home, waitForFile }) => {
    await app.waitForText("Project file (broken)");
    await app.findControl(/^Line [34]$/);
    assert.match(
      await app.executeScript("return document.querySelector('.cm-activeLine').textContent"),
      /"one"|"two"/,
    );
    await app.assertAccessible();
    await app.clickControls(/comma|Repair/);
    await app.waitForText("1 unsaved change");
    assert.equal(home.readFile(PROJECT_CONFIG), invalidConfig);
    await app.clickControls("Save");
    await waitForFile(PROJECT_CONFIG, repairedConfig);
    await app.clickControls("Servers");
    await app.waitForText("2 on");
  },
);

const formatEnvFileConfig = (envFile: string) => formatConfig({ api: { command: "node", envFile } });

testWindow(
  "displays a finding and its fix at the field during input",
  {
    files: {
      [PROJECT_CONFIG]: formatEnvFileConfig(".env"),
      [`${PROJECT_DIRECTORY}/.env`]: "",
      [`${PROJECT_DIRECTORY}/.env.local`]: "",
    },
  },
  async ({ app, waitForFile }) => {
    await app.fillField("Env file", ".env.locl");
    await app.clickControls(/\.env\.local/);
    await app.waitForValue("Env file", ".env.local");
    await app.clickControls("Save");
    await waitForFile(PROJECT_CONFIG, formatEnvFileConfig(".env.local"));
  },
);

const formatPortConfig = (PORT: unknown) =>
  formatConfig({ api: { command: "node", env: { PORT } }, web: { command: "node", env: { PORT } } });

testWindow(
  "navigates from a finding to its field and applies all safe fixes",
  { files: { [GLOBAL_CONFIG]: formatPortConfig(8080) } },
  async ({ app, waitForFile }) => {
    await app.clickControls("Problems 2", "web");
    await app.waitForValue("Value of PORT", "8080");
    await app.waitForFocus("Value of PORT");
    await app.clickControls("Problems 2", /^Fix all safe/, "Apply fixes");
    await waitForFile(GLOBAL_CONFIG, formatPortConfig("8080"));
    await app.waitForText("No problems");
  },
);

const unsetVariableConfig = formatConfig({ api: { command: "node", args: ["${env:REGION}"] } });

testWindow(
  "reloads the login shell environment on request",
  { files: { [GLOBAL_CONFIG]: unsetVariableConfig } },
  async ({ app, home }) => {
    await app.clickControls("Problems 1");
    await app.findControl("Recheck");
    home.writeFile(".profile", "export REGION=north\n");
    await app.clickControls("Recheck");
    await app.waitForText("No problems");
    await app.clickControls("Servers");
    await app.waitForText("Resolves to north");
  },
);
