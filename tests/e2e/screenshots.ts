// Regenerates the screenshots in docs/images.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { constants } from "node:zlib";
import { PNG } from "pngjs";
import {
  BIN_DIRECTORY,
  GLOBAL_CONFIG,
  PROJECT_CONFIG,
  formatConfig,
  withWindow,
  type WindowFixture,
  type WindowOptions,
} from "./harness/index.ts";
import { getServerScript, startHttpServer } from "./harness/servers.ts";
import type { TestHome } from "./harness/test_home.ts";
import { sampleOptions } from "./fixtures.ts";

const OUTPUT_DIRECTORY = join(import.meta.dirname, "../../docs/images");
/** The delay for the rendered page to appear on the X11 display. */
const RENDER_DELAY_MS = 1000;
/** Unfiltered RGB compresses flat colours and repeated glyphs better than the defaults of pngjs. */
const PNG_OPTIONS = { colorType: 2, filterType: 0, deflateStrategy: constants.Z_DEFAULT_STRATEGY } as const;

/** Waits for `text`, then saves the window as `name`.png. */
type CaptureView = (name: string, text: string | RegExp) => Promise<void>;

function captureViews(
  options: WindowOptions,
  runSteps: (fixture: WindowFixture, captureView: CaptureView) => Promise<void>,
) {
  return withWindow(options, async (fixture) => {
    const { app, nativeWindow } = fixture;
    await nativeWindow.resize(1240, 850);
    await runSteps(fixture, async (name, text) => {
      await app.waitForText(text);
      await app.executeScript("document.activeElement.blur()");
      await setTimeout(RENDER_DELAY_MS);
      const image = PNG.sync.read(await nativeWindow.captureScreenshot());
      writeFileSync(join(OUTPUT_DIRECTORY, `${name}.png`), PNG.sync.write(image, PNG_OPTIONS));
    });
  });
}

/** Installs a wrapper for a script of tests/servers, so that no image shows the checkout's path. */
function installServer(home: TestHome, name: string, script: string, args: string) {
  home.writeFile(`bin/${name}`, `#!/bin/sh\nexec node "${getServerScript(script)}" ${args}\n`, 0o755);
  return { command: `\${userHome}/bin/${name}` };
}

await captureViews(sampleOptions, async ({ app, home }, captureView) => {
  await app.clickControls("Not now", /^github Project/);
  await app.waitForText("Found at ~/.local/bin/npx");
  await app.fillField("Value of REPO_ROOT", "${workspaceFolder}/app");
  await captureView("window", "storefront/app");
  await app.clickControls("Discard", "Command palette");
  await app.fillField("Search actions, servers, projects and tools", "se");
  await captureView("palette", "Settings…");
  await app.pressKeys("Escape");
  await app.clickControls(/^Problems/);
  await captureView("problems", "Fix all safe");
  await app.clickControls(/^Secrets/, "Move all…");
  await captureView("move-secrets", "Cancel");
  await app.clickControls("Cancel", "Servers", "Add server");
  await captureView("add-server", "Codex");

  const { github, postgres } = JSON.parse(home.readFile(PROJECT_CONFIG)).mcpServers;
  const linear = { url: "https://mcp.linear.app/sse" };
  const projects = { billing: { github, postgres }, blog: { linear }, mobile: { github } };
  for (const [name, servers] of Object.entries(projects))
    home.writeFile(`code/${name}/.cursor/mcp.json`, formatConfig(servers));
  home.runCommand(join(BIN_DIRECTORY, "mcpdesk"), ["projects", "add", home.resolvePath("code")]);
  await app.clickControls("Cancel", /^Project: storefront/, /^All projects/);
  await captureView("all-projects", "mobile");
  await app.clickControls(/^Secrets/);
  await captureView("secrets", "In plain text");
});

await captureViews({}, async ({ app, home }, captureView) => {
  const origin = await startHttpServer(home, "mock-http.mjs");
  const search = { name: "search", description: "Searches by keyword.", annotations: { readOnlyHint: true } };
  const drop = {
    name: "drop_table",
    description: "Deletes a table.",
    annotations: { destructiveHint: true },
  };
  home.writeFile("db.json", JSON.stringify([search, drop]));
  home.writeFile("docs.json", JSON.stringify([search]));
  home.writeFile(".cursor/permissions.json", JSON.stringify({ mcpAllowlist: ["db:*"] }));
  const servers = {
    db: installServer(home, "db", "mock-stdio.mjs", "from-file ~/db.json"),
    docs: installServer(home, "docs", "mock-stdio.mjs", "from-file ~/docs.json"),
    everything: installServer(home, "everything", "everything.mjs", "stdio"),
    tracker: { url: `${origin}/oauth/automatic` },
    wiki: { url: `${origin}/status/404` },
  };
  home.writeFile(GLOBAL_CONFIG, formatConfig(servers));
  await app.clickControls(/^everything Global/, "Tools", "Test all", /^echo/);
  await captureView("tools", "Retest failed");
  await app.clickControls(/tokens for/);
  await captureView("all-tools", "Same name in");
});

const SHARED_CONFIG = `{
  "mcpServers": {
    // Create a read-only token at https://shop.example/tokens
    "shop": {
      "command": "mcpdesk",
      "args": ["run", "--", "npx", "-y", "shop-mcp@1.4.0"],
      "env": { "SHOP_TOKEN": "mcpdesk-secret:{SHOP_TOKEN}" }
    },
    "git": { "command": "uvx", "args": ["mcp-server-git@1.0.0"] }
  }
}
`;

await captureViews(
  { files: { [PROJECT_CONFIG]: SHARED_CONFIG }, prepare: prepareClone },
  async ({ app }, captureView) => {
    await app.clickControls("Set up");
    await captureView("setup", "Create a read-only token");
  },
);

function prepareClone(home: TestHome) {
  home.runCommand("git", ["init", "--quiet"]);
  home.writeFile(".profile", `export PATH="${BIN_DIRECTORY}:${home.env.PATH}"\n`);
}

const notes = { command: "npx", args: ["-y", "@acme/notes@1.1.0"] };

await captureViews(
  { files: { [GLOBAL_CONFIG]: formatConfig({ notes }) } },
  async ({ app, home }, captureView) => {
    const origin = await startHttpServer(home, "package-registry.mjs", home.resolvePath("verdaccio"));
    home.writeFile(".npmrc", `registry=${origin}\n`);
    await app.clickControls("Check for updates", "Update notes…", "Test the new version");
    await captureView("update-review", "1 added, 1 removed, 1 changed");
  },
);
