import { PROJECT_CONFIG, PROJECT_DIRECTORY, formatConfig, testWindow } from "./harness/index.ts";

const POLICY_FILE = `${PROJECT_DIRECTORY}/.cursor/mcpdesk.json`;
const files = {
  [PROJECT_CONFIG]: formatConfig({ api: { command: "node", env: { PORT: 80 } } }),
};

testWindow("follows a policy file and lists what it ignores", { files }, async ({ app, home }) => {
  await app.clickControls("Problems 1");
  home.writeFile(POLICY_FILE, '{\n  "rules": { "value-typ": "off" }\n}');
  await app.waitForText(/mcpdesk\.json .*line 2 .*Did you mean value-type\?/);
  await app.findControl("Problems 2");
  await app.assertAccessible();

  home.writeFile(POLICY_FILE, JSON.stringify({ ignore: [{ rule: "value-type", reason: "Agreed" }] }));
  await app.waitForText(/1 problem ignored by a policy .*Agreed/);
  await app.waitForTextAbsent("No problems");
  await app.assertAccessible();

  await app.clickControls(/^Project: /, /^All projects/, /^Problems/);
  await app.waitForText("1 problem ignored by a policy");
  home.writeFile(POLICY_FILE, JSON.stringify({ allowedPackages: {} }));
  await app.waitForText("does not allow the program node");
});
