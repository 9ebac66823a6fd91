import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { AppDriver } from "./app.ts";
import { waitUntil } from "./wait.ts";
import { X11Window } from "./x11_window.ts";
import { PROJECT_DIRECTORY, TestHome, BIN_DIRECTORY } from "./test_home.ts";

export { waitUntil } from "./wait.ts";
export {
  PROJECT_DIRECTORY,
  GLOBAL_CONFIG,
  generateToken,
  BIN_DIRECTORY,
  PROJECT_CONFIG,
  formatConfig,
} from "./test_home.ts";

export type WindowOptions = {
  /** File contents, keyed by path relative to the home directory. */
  files?: Record<string, string>;
  /** A setup callback that runs before the window opens. */
  prepare?: (home: TestHome) => void;
  project?: boolean;
  keyring?: boolean;
  dark?: boolean;
};

export type WindowFixture = {
  app: AppDriver;
  home: TestHome;
  nativeWindow: X11Window;
  /** Waits until the content of `file` equals `text`. */
  waitForFile: (file: string, text: string) => Promise<void>;
  /** Returns the files under the home directory that contain `text`. */
  findFilesContaining: (text: string) => Promise<string[]>;
};

/** Registers a test that runs the application in a temporary home directory. */
export function testWindow(
  name: string,
  options: WindowOptions,
  runTest: (fixture: WindowFixture, context: TestContext) => Promise<void>,
) {
  test(name, (context) => withWindow(options, (fixture) => runTest(fixture, context), name));
}

export async function withWindow(
  options: WindowOptions,
  runTest: (fixture: WindowFixture) => Promise<void>,
  name = "window",
) {
  const home = new TestHome();
  let nativeWindow;
  try {
    await home.startServices();
    if (options.keyring !== false) await home.startKeyring();
    for (const [file, text] of Object.entries(options.files ?? {})) home.writeFile(file, text);
    if (options.dark) home.env.GTK_THEME = "Adwaita:dark";
    options.prepare?.(home);
    const app = await AppDriver.startApp(
      home,
      options.project === false ? [] : [home.resolvePath(PROJECT_DIRECTORY)],
    );
    nativeWindow = await X11Window.connect(home);
    const waitForFile = (file: string, text: string) =>
      waitUntil(() => assert.equal(home.readFile(file), text));
    // Retry, because the webview may delete a cache file during the scan.
    const findFilesContaining = (text: string) => waitUntil(() => home.findFilesContaining(text));
    await runTest({ app, home, nativeWindow, waitForFile, findFilesContaining });
  } catch (error) {
    const screenshot = await nativeWindow?.captureScreenshot().catch(() => undefined);
    const outputDirectory = join(BIN_DIRECTORY, "window-failures");
    mkdirSync(outputDirectory, { recursive: true });
    if (screenshot) writeFileSync(join(outputDirectory, `${name.replace(/\W+/g, "-")}.png`), screenshot);
    throw error;
  } finally {
    nativeWindow?.disconnect();
    // Retry, because an exiting process may still write to the directory.
    await waitUntil(() => home.dispose());
  }
}
