import assert from "node:assert/strict";
import { join } from "node:path";
import {
  BIN_DIRECTORY,
  GLOBAL_CONFIG,
  PROJECT_CONFIG,
  formatConfig,
  generateToken,
  testWindow,
} from "./harness/index.ts";
import type { TestHome } from "./harness/test_home.ts";

const REFERENCE = "mcpdesk-secret:{SHOP_TOKEN}";
const args = ["run", "--", "printenv", "API_TOKEN"];
const readReceivedToken = (home: TestHome) =>
  home.runCommand(join(BIN_DIRECTORY, "mcpdesk"), args, { ...home.env, API_TOKEN: REFERENCE }).trimEnd();

const [token, printedToken] = [generateToken(), generateToken()];
const files = {
  ".profile": `export PATH="${BIN_DIRECTORY}:$PATH"\n`,
  "token.txt": `${printedToken}\n`,
  [GLOBAL_CONFIG]: formatConfig({}),
  [PROJECT_CONFIG]: formatConfig({ shop: { command: "mcpdesk", args, env: { API_TOKEN: REFERENCE } } }),
};

testWindow(
  "binds a teammate's name to a value, a stored secret and a command",
  { files, prepare: (home) => home.runCommand("git", ["init"]) },
  async ({ app, home }) => {
    await app.activateControls(/^Problems/, /^Bind/);
    await app.fillField("Value", token);
    await app.assertAccessible();
    await app.pressKeys("Enter");
    await app.waitForText("Bound SHOP_TOKEN");
    assert.equal(readReceivedToken(home), token);

    await app.clickControls("Dismiss", /^Servers/, /^shop.*Project/, "Unbind SHOP_TOKEN", "Apply");
    await app.waitForText("Not bound");
    assert.throws(() => readReceivedToken(home), /is not bound/);
    await app.clickControls("Dismiss", "Bind…", "Stored secret", /^SHOP_TOKEN of shop/);
    await app.assertAccessible();
    await app.pressKeys("Enter");
    await app.waitForDialogText("shop will receive");
    await app.pressKeys("Enter");
    await app.waitForText("is bound to this secret");
    assert.equal(readReceivedToken(home), token);

    await app.clickControls("Dismiss", "Get env.API_TOKEN from a command");
    await app.fillField("Command that prints the secret", "cat absent.txt");
    await app.clickControls("Run and use");
    await app.waitForDialogText("No such file");
    await app.assertAccessible();
    await app.fillField("Command that prints the secret", "cat token.txt");
    await app.clickControls("Run and use");
    await app.waitForDialogText("prints a different value");
    await app.pressKeys("Enter");
    await app.waitForText("From a command");
    assert.equal(readReceivedToken(home), printedToken);

    await app.clickControls("Dismiss", /^Secrets/);
    await app.waitForText("Not verified");
    await app.clickControls(/^More for SHOP_TOKEN/, "Stop using the command…", "Apply");
    await app.waitForText("In the keychain");
    assert.equal(readReceivedToken(home), token);
    assert.equal(home.readFile(PROJECT_CONFIG), files[PROJECT_CONFIG]);
  },
);
