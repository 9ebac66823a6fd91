// Measures the command palette with 1,000 servers and 200 projects.
import { setTimeout as sleep } from "node:timers/promises";
import { withWindow } from "../tests/e2e/harness/index.ts";
import { PROJECT_CONFIG, formatConfig, type TestHome } from "../tests/e2e/harness/test_home.ts";
import { PROJECT_COUNT, addProjects, generateServers } from "./inputs.ts";
import { formatMs, printRow, printTableHeader } from "./report.ts";
import { buildTextCondition, createInteractionTimer, measureMedians } from "./timing.ts";

const COMBOBOX_NAME = "Search actions, servers, projects and tools";
const SETTLE_MS = 300;
const QUERIES = ["s", "s0", "s009", "p", "project-19", "prjct", "zzz"];

export async function benchmarkPalette({ env }: TestHome) {
  const files = { [PROJECT_CONFIG]: formatConfig(generateServers(1000)) };
  const prepare = (home: TestHome) => {
    Object.assign(home.env, { BENCH_TOKEN: env.BENCH_TOKEN });
    addProjects(home);
  };
  await withWindow({ files, prepare }, async ({ app }) => {
    const { click, type } = createInteractionTimer(app);
    await app.waitForText("Found at");
    await app.clickControls(/^Project: /);
    await app.waitForText(`${PROJECT_COUNT + 1} projects`);
    await app.waitForTextAbsent(" checked");
    const timings = await measureMedians(async () => {
      await app.pressKeys("Escape");
      // Closing the palette repaints the window, which is no part of opening it.
      await sleep(SETTLE_MS);
      const round: Record<string, number> = {
        Open: await click("Command palette", buildTextCondition("Selected server", "dialog")),
      };
      for (const query of QUERIES) round[`Type ${query}`] = await type(COMBOBOX_NAME, query);
      // The floor of these rows: an edit that changes nothing still waits for a frame.
      round["Type the same text again"] = await type(COMBOBOX_NAME, QUERIES.at(-1) ?? "");
      return round;
    });
    printTableHeader(`Command palette, 1,000 servers and ${PROJECT_COUNT} projects`, "Time");
    for (const [label, duration] of Object.entries(timings)) printRow(label, formatMs(duration));
  });
}
