import { testWindow } from "./harness/index.ts";
import { sampleOptions } from "./fixtures.ts";

for (const dark of [false, true]) {
  testWindow(
    `axe reports no violations in any view (${dark ? "dark" : "light"} theme)`,
    { ...sampleOptions, dark },
    async ({ app }) => {
      const assertViewAccessible = async (names: (string | RegExp)[], text: string | RegExp) => {
        await app.clickControls(...names);
        await app.waitForText(text);
        await app.assertAccessible();
      };
      await assertViewAccessible([/^linear Global/], "Callback URLs");
      await assertViewAccessible([/^github Project/], "Resolves to");
      await assertViewAccessible(["More"], "Rename");
      await app.pressKeys("Escape");
      await assertViewAccessible(["JSON"], '"command"');
      await assertViewAccessible(["Compare with global"], "differs");
      await assertViewAccessible([/^Project: /], "Open folder");
      await app.pressKeys("Escape");
      await assertViewAccessible([/^Problems/], "Fix all safe");
      await assertViewAccessible([/^Fix all safe/], "Apply fixes");
      await assertViewAccessible(["Apply fixes", "History"], "Restore…");
      await assertViewAccessible([/^Secrets/], "In plain text");
      await assertViewAccessible([/^Show /, /^More for/], "Not a secret");
      await app.pressKeys("Escape");
      await assertViewAccessible(["Move all…"], "Move 2 secrets");
      await app.pressKeys("Escape");
      await assertViewAccessible(["Files"], '"mcpServers"');
      await assertViewAccessible(["Add server", "Blank form"], "New server");
      await app.fillField("Name", "new");
      await app.fillField("Command", "npx");
      await assertViewAccessible(["History"], "Save your changes");
    },
  );
}

testWindow("axe reports no violations in the empty views", { project: false }, async ({ app }) => {
  const views = {
    Servers: "No servers",
    Problems: "No problems",
    Secrets: "No secrets",
    Files: "created when",
    History: "No changes",
  };
  for (const [view, text] of Object.entries(views)) {
    await app.clickControls(view);
    await app.waitForText(text);
    await app.assertAccessible();
  }
});
