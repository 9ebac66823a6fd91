import { GLOBAL_CONFIG, generateToken, testWindow, formatConfig } from "./harness/index.ts";

const formatDatabaseUrl = (password: string) => `postgres://app:${password}@db/main`;
const files = {
  [GLOBAL_CONFIG]: formatConfig({ db: { command: "node", args: [formatDatabaseUrl(generateToken(""))] } }),
};

testWindow(
  "displays a secret's prefix and suffix on Rotate and accepts the full field value",
  { files },
  async ({ app, waitForFile }) => {
    const password = generateToken("");
    await app.clickControls(/^Secrets/, "Move all…", "Move");
    await app.waitForText("In the keychain");
    await app.clickControls("Dismiss", "Rotate PASSWORD");
    await app.waitForDialogText(`args.0 will be ${formatDatabaseUrl("new value")}`);
    await app.assertAccessible();
    await app.fillField("New value", `${formatDatabaseUrl(password)} `);
    await app.clickControls("Rotate");
    await app.waitForText("Rotated");
    await app.clickControls("Dismiss", "More for PASSWORD", "Put back in the file…", "Put back");
    await waitForFile(
      GLOBAL_CONFIG,
      formatConfig({ db: { command: "node", args: [formatDatabaseUrl(password)] } }),
    );
  },
);
