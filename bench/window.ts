// Benchmarks every GUI feature on a small and a large config file.
import assert from "node:assert/strict";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  BIN_DIRECTORY,
  GLOBAL_CONFIG,
  generateToken,
  PROJECT_CONFIG,
  formatConfig,
  type TestHome,
} from "../tests/e2e/harness/test_home.ts";
import { withWindow, type WindowFixture } from "../tests/e2e/harness/index.ts";
import { createNodeEntry } from "../tests/e2e/harness/servers.ts";
import { generateInvalidConfig, generateServers, type ServerEntries } from "./inputs.ts";
import { formatMs, computeMedian, computePercentile, printRow, printTableHeader } from "./report.ts";
import {
  measureMedians,
  collectSamples,
  buildTextCondition,
  createInteractionTimer,
  PAINT_OBSERVER_SCRIPT,
} from "./timing.ts";

const SERVER_COUNTS = [12, 1000];
const KEYSTROKE_COUNT = 60;
const REPAINT_COUNT = 20;
const IDLE_MS = 600;

type Timings = Record<string, number>;

export async function benchmarkInteractions({ env }: TestHome) {
  const { BENCH_TOKEN, MCPDESK_REGISTRY } = env;
  const prepare = (home: TestHome) => Object.assign(home.env, { BENCH_TOKEN, MCPDESK_REGISTRY });
  printTableHeader("In the window", ...SERVER_COUNTS.map((count) => `${count} servers`));
  // The features of a group share a window. Those that replace the config file come last.
  for (const features of [
    [measureEditing],
    [measureViews, measureImport, measureSecrets, measureFixes],
    [measureSelection, measureProbe, measureTools, measureSetup],
  ]) {
    const columns: Timings[] = [];
    for (const count of SERVER_COUNTS) {
      const [entries, timings] = [generateServers(count), {}];
      await withWindow({ files: { [PROJECT_CONFIG]: formatConfig(entries) }, prepare }, async (fixture) => {
        await fixture.app.waitForText("Found at");
        for (const measureFeature of features) Object.assign(timings, await measureFeature(fixture, entries));
      });
      columns.push(timings);
    }
    for (const label of Object.keys(columns[0] ?? {}))
      printRow(label, ...columns.map((column) => formatMs(column[label] ?? NaN)));
  }
  await measureLargeEntries();
}

const createItemNames = (count: number) => Array.from({ length: count }, (_, index) => `item-${index}`);
const createStringMap = (count: number) =>
  Object.fromEntries(createItemNames(count).map((key) => [key, "value"]));

const LARGE_ENTRIES = {
  "1,000 arguments": { command: "node", args: createItemNames(1000) },
  "10,000 arguments": { command: "node", args: createItemNames(10_000) },
  "10,000 variables": { command: "node", env: createStringMap(10_000) },
  "10,000 headers": { url: "https://example.com/mcp", headers: createStringMap(10_000) },
  "A 7 MB value": { command: "node", env: { NOTES: "some words ".repeat(640_000) } },
};

async function measureLargeEntries() {
  printTableHeader("One large entry", "Select", "Keystroke", "Open its JSON");
  for (const [label, large] of Object.entries(LARGE_ENTRIES)) {
    const files = { [GLOBAL_CONFIG]: formatConfig({ a: { command: "node" }, large }) };
    await withWindow({ files }, async ({ app }) => {
      const { click, type } = createInteractionTimer(app);
      const [field, text] = "url" in large ? ["URL", "https://example.org"] : ["Command", "npx"];
      await app.waitForText("Found at");
      const timings = await measureMedians(async () => {
        const select = await click(/^large /, buildTextCondition("large", "h1"));
        const keystroke = await type(field, text, buildTextCondition("1 unsaved change"));
        await click("Discard", `!${buildTextCondition("unsaved change")}`);
        const json = await click("JSON", buildTextCondition("{", ".cm-content"));
        await click(/^a /, `!${buildTextCondition("large", "h1")}`);
        await click("Form", buildTextCondition("Runs as"));
        return { select, keystroke, json };
      });
      printRow(label, ...Object.values(timings).map(formatMs));
    });
  }
}

const buildListCondition = (text: string) => buildTextCondition(text, "[aria-label=Servers]");
const buildDialogCondition = (text: string) => buildTextCondition(text, "dialog[open]");

async function measureEditing({ app, home }: WindowFixture, entries: ServerEntries) {
  const { click, type, repaint } = createInteractionTimer(app);
  const measureRepaint = async (area: "control" | "document.body") =>
    computeMedian(await collectSamples(REPAINT_COUNT, (index) => repaint("Add server", area, index)));
  const floors = {
    "Floor: repaint one button": await measureRepaint("control"),
    "Floor: repaint the window": await measureRepaint("document.body"),
  };
  const echoTimings = await collectSamples(KEYSTROKE_COUNT, (index) =>
    type("Value of LOG_LEVEL", index % 2 ? "<level" : "<leve"),
  );
  const [first = "", , third = ""] = Object.keys(entries);
  const keystrokeTimings = await collectSamples(KEYSTROKE_COUNT, (index) =>
    index % 2
      ? type("Value of LOG_LEVEL", "<level", `!${buildTextCondition("placeholder")}`)
      : type("Value of LOG_LEVEL", "<level>", buildTextCondition("placeholder")),
  );
  const edits = await measureMedians(async (index) => {
    await type("Value of LOG_LEVEL", `level-${index}`, buildTextCondition("1 unsaved change"));
    const timings = {
      Save: await click("Save", buildTextCondition("Edited")),
      "Select a server": await click(new RegExp(`^${third} `), buildTextCondition(third, "h1")),
      "Filter keystroke": await type("Filter servers", "3", buildListCondition(" of ")),
      "Clear the filter": await type("Filter servers", "", `!${buildListCondition(" of ")}`),
    };
    await click(new RegExp(`^${first} `), buildTextCondition(first, "h1"));
    return {
      ...timings,
      "Switch a server off": await click(`${third}, project`, buildListCondition("1 off")),
      Undo: await click("Undo", `!${buildListCondition("1 off")}`),
    };
  });
  const externalEditTimings = await measureMedians(async (index) => {
    const name = `a-saved-outside-${index}`;
    await app.executeScript(
      `${PAINT_OBSERVER_SCRIPT} window.seen = waitForPaint(() => ${buildListCondition(name)}).then((isPainted) => (isPainted ? Date.now() : null));`,
    );
    const text = formatConfig({ [name]: { command: "node" }, ...entries });
    const start = Date.now();
    home.writeFile(PROJECT_CONFIG, text);
    const end = await app.executeScript<number | null>("return window.seen");
    assert.ok(end, `Timed out waiting for ${name} in the list`);
    return { "Outside save to updated list": end - start };
  });
  return {
    ...floors,
    "Keystroke to its character": computeMedian(echoTimings),
    "Keystroke to updated problems": computeMedian(keystrokeTimings),
    "Keystroke to updated problems, 95th percentile": computePercentile(keystrokeTimings, 0.95),
    ...externalEditTimings,
    ...edits,
  };
}

async function measureViews({ app }: WindowFixture) {
  const { click } = createInteractionTimer(app);
  await app.fillField("Value of LOG_LEVEL", "debug");
  await app.clickControls("Save", "Dismiss");
  const measureViewOpen = async (name: RegExp, text: string) => {
    const duration = await click(name, buildTextCondition(text, "main"));
    await click("Servers", buildTextCondition("Runs as"));
    return duration;
  };
  return measureMedians(async () => {
    const json = await click("JSON", buildTextCondition("LOG_LEVEL", ".cm-content"));
    await click("Form", buildTextCondition("Runs as"));
    return {
      "Open an entry's JSON": json,
      "Open Files": await measureViewOpen(/^Files/, "mcpServers"),
      "Open History": await measureViewOpen(/^History/, "Edit s0"),
    };
  });
}

async function measureSecrets({ app, home }: WindowFixture, entries: ServerEntries) {
  const { click } = createInteractionTimer(app);
  return measureMedians(async (index) => {
    const secret = { command: "node", env: { API_KEY: generateToken() } };
    home.writeFile(PROJECT_CONFIG, formatConfig({ ...entries, [`secret-${index}`]: secret }));
    const opened = await click("Secrets 1", buildTextCondition("In plain text"));
    await app.findControl(`secret-${index}`);
    const timings = {
      "Open Secrets": opened,
      "Preview a secret's move": await click("Move all…", buildDialogCondition("Who can read it")),
      "Move it to the keychain": await click("Move", buildTextCondition("Moved")),
    };
    // The toast precedes the refresh, so wait until the tab has no count.
    await app.findControl("Secrets");
    await app.waitForTextAbsent("In plain text");
    await app.clickControls("Dismiss", "Servers");
    return timings;
  });
}

async function measureProbe({ app, home }: WindowFixture) {
  const { click } = createInteractionTimer(app);
  const args = [resolve(import.meta.dirname, "server.mjs")];
  const local: ServerEntries = {};
  return measureMedians(async (index) => {
    local[`a-${index}`] = { command: "node", args };
    home.writeFile(GLOBAL_CONFIG, formatConfig(local));
    await click(new RegExp(`^a-${index} `), buildTextCondition(`a-${index}`, "h1"));
    return {
      "Test a Node server": await click(
        "Test",
        buildTextCondition("1 tool", "[aria-label=Servers] [aria-current=true]"),
      ),
    };
  });
}

async function measureSelection({ app, home }: WindowFixture, entries: ServerEntries) {
  const { click, press } = createInteractionTimer(app);
  const [count, firstRow] = [Object.keys(entries).length, /^s00000-\w+ /];
  const measureSort = async (label: string) => {
    await app.clickControls(/^Sort by: /);
    return click(label, `document.querySelector("[aria-label='Sort by: ${label}']")`);
  };
  return measureMedians(async () => {
    const sort = await measureSort("Status");
    await measureSort("Name");
    const selectAllKey = { key: "a", code: "KeyA", ctrlKey: true };
    const timings = {
      "Sort the list": sort,
      "Select all servers": await press(firstRow, selectAllKey, buildTextCondition("servers selected")),
      "Preview switching them off": await click("Switch off", buildDialogCondition("sign in again")),
      "Switch them off": await click("Switch off", buildListCondition(`${count} off`)),
      "Switch them on": await click("Switch on", buildListCondition(`${count} on`)),
    };
    await app.clickControls("Dismiss", "More");
    const moves = {
      "Preview moving them to the global file": await click(
        "Move to global",
        buildDialogCondition("sign in again"),
      ),
      "Move them": await click("Move", buildListCondition("Global")),
    };
    home.writeFile(PROJECT_CONFIG, formatConfig(entries));
    home.writeFile(GLOBAL_CONFIG, formatConfig({}));
    await app.waitForText(new RegExp(`${count} on(?!,)`), "[aria-label=Servers] footer");
    await app.findControl(/^s00000-\w+ Project/);
    await app.clickControls("Dismiss", firstRow);
    return { ...timings, ...moves };
  });
}

/** Lists as many tools as there are servers, spread over three tested servers. */
async function measureTools({ app, home }: WindowFixture, entries: ServerEntries) {
  const { click, type } = createInteractionTimer(app);
  const tools = createItemNames(Math.ceil(Object.keys(entries).length / 3)).map((name, index) => ({
    name,
    description: "Finds a row. ".repeat(1 + (index % 7)),
  }));
  home.writeFile("tools.json", JSON.stringify(tools));
  const entry = createNodeEntry("mock-stdio.mjs", "from-file", "tools.json");
  home.writeFile(GLOBAL_CONFIG, formatConfig({ db: entry, docs: entry, files: entry }));
  home.runCommand(join(BIN_DIRECTORY, "mcpdesk"), ["test", "db", "docs", "files"]);
  await app.clickControls(/^db /);
  return measureMedians(async () => {
    const timings = {
      "Open All tools": await click(/^All tools| tokens for /, buildTextCondition("item-0", "tbody")),
      "Sort the tools": await click("Tokens", buildTextCondition("Tokens", "[aria-sort]")),
      "Filter the tools": await type("Filter tools", "3", buildTextCondition(" of ", "main [role=status]")),
    };
    await click("Back to servers", buildTextCondition("Runs as"));
    return timings;
  });
}

/** Every fourth server needs a variable of its own that is not set. */
async function measureSetup({ app, home }: WindowFixture, entries: ServerEntries) {
  const { click } = createInteractionTimer(app);
  let variableCount = 0;
  const text = formatConfig(entries).replaceAll(
    '"${env:BENCH_TOKEN}',
    () => `"\${env:KEY_${variableCount++}}`,
  );
  home.writeFile(PROJECT_CONFIG, text);
  return measureMedians(async () => {
    await app.clickControls(/^Project: /);
    const duration = await click("Set-up checklist", buildTextCondition("Enter values", "main"));
    await click("Servers", buildTextCondition("Runs as"));
    return { "Open the set-up checklist": duration };
  });
}

async function measureImport({ app }: WindowFixture) {
  const { click, type } = createInteractionTimer(app);
  return measureMedians(async (index) => {
    const opened = await click("Add server", buildDialogCondition("Search the registry"));
    await app.fillField("What to add", "notes");
    const searched = await click("Search the registry", buildDialogCondition("notes-29"));
    await type("What to add", formatConfig(generateServers(3)).replaceAll('"s0', `"a${index}`));
    const timings = {
      "Open Add server": opened,
      "Search the registry": searched,
      "Read three pasted servers": await click("Continue", buildDialogCondition("Preview 3 servers")),
      "Preview their import": await click("Preview 3 servers", buildTextCondition("Import 3 servers")),
      "Import them": await click("Import", buildTextCondition("Imported")),
    };
    await app.clickControls("Dismiss", "More");
    const shared = await click("Share…", buildDialogCondition("Copy link"));
    await app.clickControls("Done");
    return { ...timings, Share: shared };
  });
}

async function measureFixes({ app, home }: WindowFixture, entries: ServerEntries) {
  const { click } = createInteractionTimer(app);
  return measureMedians(async (index) => {
    const name = `a-messy-${index}`;
    home.writeFile(
      PROJECT_CONFIG,
      generateInvalidConfig(Object.keys(entries).length).replace("s00000", name),
    );
    await app.waitForText(name);
    // The window prefetches a long list of findings when it is idle.
    await sleep(IDLE_MS);
    const timings = {
      "Open Problems, messy file": await click(/^Problems/, buildTextCondition("Fix all safe")),
      "Preview all safe fixes": await click(/^Fix all safe/, buildDialogCondition("Apply fixes")),
      "Apply them": await click("Apply fixes", `!document.querySelector("dialog[open]")`),
    };
    await app.clickControls("Dismiss", "Servers");
    return timings;
  });
}
