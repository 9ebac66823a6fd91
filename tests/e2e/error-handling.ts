import assert from "node:assert/strict";
import { existsSync, statSync } from "node:fs";
import type { AppDriver } from "./harness/app.ts";
import {
  BIN_DIRECTORY,
  GLOBAL_CONFIG,
  formatConfig,
  generateToken,
  testWindow,
  waitUntil,
} from "./harness/index.ts";

const LOG_FILE = ".local/share/mcpdesk/mcpdesk.log";
const files = { [GLOBAL_CONFIG]: formatConfig({ shop: { command: "node" } }) };

const INTERNAL_ERROR = { code: "internal", message: "Injected failure.", help: "", action: null };

const INVOKE_SCRIPT = `__TAURI_INTERNALS__.invoke("handle_request", { request: arguments[0] })`;

/** Sends `request` without a rejection handler, so that a failure is an unhandled rejection. */
const sendRequest = (app: AppDriver, request: object) => app.executeScript(`void ${INVOKE_SCRIPT}`, request);

testWindow("survives and logs panics, and keeps the draft", { files }, async (fixture, context) => {
  const { app, home, waitForFile, findFilesContaining } = fixture;
  if (!BIN_DIRECTORY.endsWith("debug")) {
    const request = { triggerPanic: { message: "", inBackground: false } };
    assert.match(
      await app.executeScript(`return ${INVOKE_SCRIPT}.catch(String)`, request),
      /unknown variant/,
    );
    return context.skip("only a debug build has the `triggerPanic` request");
  }
  const token = generateToken();
  await app.fillField("Command", "changed");
  await app.waitForText("1 unsaved change");
  assert.ok(!existsSync(home.resolvePath(LOG_FILE)), "Expected no log file before the first error");

  await sendRequest(app, { triggerPanic: { message: `in request ${token}`, inBackground: false } });
  await app.waitForText("Internal error in mcpdesk: in request ••••••••");
  await app.findControl("Open the log");
  await app.assertAccessible();
  await sendRequest(app, { triggerPanic: { message: `in thread ${token}`, inBackground: true } });
  await waitUntil(() =>
    assert.match(
      home.readFile(LOG_FILE),
      /panicked at .*dispatch\.rs.*\s+in request ••••••••[^]+in thread •/,
    ),
  );
  assert.equal(statSync(home.resolvePath(LOG_FILE)).mode & 0o777, 0o600);
  assert.deepEqual(await findFilesContaining(token), []);

  await app.clickControls("Save");
  await waitForFile(GLOBAL_CONFIG, formatConfig({ shop: { command: "changed" } }));
});

testWindow("keeps input whose request failed with an internal error", { files }, async (fixture) => {
  const { app, waitForFile } = fixture;
  await app.fillField("Command", "first");
  await app.waitForText("1 unsaved change");
  // Tauri sends each request with `fetch`, so stub `fetch` to fail the next request.
  await app.executeScript(
    `const originalFetch = fetch;
    window.fetch = async (url, options) => {
      if (!options.body.includes("first2")) return originalFetch(url, options);
      window.fetch = originalFetch;
      return Response.json(arguments[0], { headers: { "Tauri-Response": "error" } });
    }`,
    INTERNAL_ERROR,
  );
  await app.typeText("2");
  await app.waitForText("Injected failure.");
  await app.clickControls("Save");
  await waitForFile(GLOBAL_CONFIG, formatConfig({ shop: { command: "first2" } }));
});

testWindow("prompts to discard input whose request always fails", { files }, async ({ app, home }) => {
  await app.executeScript(
    `const originalFetch = fetch;
    window.fetch = async (url, options) =>
      options.body.includes("node2")
        ? Response.json(arguments[0], { headers: { "Tauri-Response": "error" } })
        : originalFetch(url, options)`,
    INTERNAL_ERROR,
  );
  await app.focusControl("Command");
  await app.pressKeys("End", "2");
  await app.waitForText("Injected failure.");
  await app.clickControls("History", "Save");
  await app.waitForTextAbsent("Save your changes");
  await app.waitForValue("Command", "node2");
  await app.clickControls("History", "Discard");
  await app.waitForText("History", "h1");
  assert.equal(home.readFile(GLOBAL_CONFIG), files[GLOBAL_CONFIG]);
});

testWindow(
  "logs an uncaught page error, and opens the log from the toast and the Help menu",
  {
    files,
    prepare(home) {
      home.writeFile("bin/xdg-open", '#!/bin/sh\necho "$1" >> "$HOME/opened"\n', 0o755);
      home.env.PATH = `${home.resolvePath("bin")}:${home.env.PATH}`;
    },
  },
  async ({ app, home }) => {
    const token = generateToken();
    await app.executeScript("setTimeout(() => { throw new TypeError('in page ' + arguments[0]) })", token);
    await waitUntil(() => assert.match(home.readFile(LOG_FILE), /TypeError: in page ••••••••/));
    assert.ok(!home.readFile(LOG_FILE).includes(token));

    const expectedLine = `${home.resolvePath(LOG_FILE)}\n`;
    await app.clickControls("Open the log");
    await waitUntil(() => assert.equal(home.readFile("opened"), expectedLine));
    home.runCommand("xdotool", ["key", "alt+h", "l"]);
    await waitUntil(() => assert.equal(home.readFile("opened"), expectedLine.repeat(2)));
  },
);
