// Tests the names of variables in the move preview, and their confirmation per project.
import assert from "node:assert/strict";
import { GLOBAL_CONFIG, PROJECT_CONFIG, formatConfig, generateToken, testWindow } from "./harness/index.ts";

const formatServers = (name: string, value: string) =>
  formatConfig({ [name]: { command: "node", env: { API_TOKEN: value } } });

testWindow(
  "validates a variable name, and asks before another project uses the variable",
  { files: { [GLOBAL_CONFIG]: formatServers("api", generateToken()) } },
  async ({ app, home, waitForFile }) => {
    await app.clickControls("Move secret…", /^Environment variable/);
    await app.fillField(/^Variable name/, "PATH");
    await app.waitForDialogText("PATH is reserved");
    await app.assertAccessible();
    await app.fillField(/^Variable name/, "SHOP_TOKEN");
    await app.waitForDialogText("${env:SHOP_TOKEN}");
    await app.clickControls("Move", "Dismiss");
    await waitForFile(GLOBAL_CONFIG, formatServers("api", "${env:SHOP_TOKEN}"));

    home.writeFile(PROJECT_CONFIG, formatServers("cloned", "${env:SHOP_TOKEN}"));
    await app.clickControls(/^Secrets/);
    await app.waitForText("it was not given for this project");
    await app.activateControls(/^Use own value/);
    await app.fillField("Value", generateToken());
    await app.fillField("Variable name", "SHOP_TOKEN");
    await app.waitForDialogText("in use for another value");
    await app.assertAccessible();
    await app.fillField("Variable name", "OWN_TOKEN");
    await app.clickControls("Review…", "Store", "Dismiss");
    await waitForFile(PROJECT_CONFIG, formatServers("cloned", "${env:OWN_TOKEN}"));
    await app.waitForTextAbsent("it was not given for this project");
    assert.match(home.readFile(GLOBAL_CONFIG), /SHOP_TOKEN/);
  },
);
