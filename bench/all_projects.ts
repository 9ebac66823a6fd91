// Measures the scan, the table and the idle state of All projects.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { withWindow } from "../tests/e2e/harness/index.ts";
import {
  GLOBAL_CONFIG,
  PROJECT_CONFIG,
  formatConfig,
  type TestHome,
} from "../tests/e2e/harness/test_home.ts";
import { PROJECT_COUNT, addProjects, generateServers } from "./inputs.ts";
import { listProcessTree } from "./startup.ts";
import { formatMs, printRow, printTableHeader } from "./report.ts";
import { buildTextCondition, createInteractionTimer, measureMedians } from "./timing.ts";

/** The time after which a scan in the background has finished. */
const SETTLE_MS = 700;

export async function benchmarkAllProjects({ env }: TestHome) {
  const files = {
    [GLOBAL_CONFIG]: formatConfig(generateServers(4)),
    [PROJECT_CONFIG]: formatConfig(generateServers(12)),
  };
  const prepare = (home: TestHome) => {
    Object.assign(home.env, { BENCH_TOKEN: env.BENCH_TOKEN });
    addProjects(home);
  };
  await withWindow({ files, prepare }, async ({ app }) => {
    const { click, type } = createInteractionTimer(app);
    const buildGridCondition = (text: string) => buildTextCondition(text, "[role=grid]");
    await app.waitForText("Found at");
    const isScanned = `${buildTextCondition("10 servers", "[role=menu]")} && !${buildTextCondition(" checked")}`;
    const scan = await click(/^Project: /, isScanned);
    const open = await click(/^All projects/, buildGridCondition("drifted"));
    printTableHeader(`All projects, ${PROJECT_COUNT} projects`, "Time");
    printRow("First scan", formatMs(scan));
    printRow("Open All projects, the first time", formatMs(open));
    await sleep(SETTLE_MS);
    const timings = await measureMedians(async () => {
      const round = {
        "Filter servers": await type("Filter servers", "drifted", buildTextCondition("1 of", "footer")),
        "Open a cell": await click(/^drifted in project-0:/, buildTextCondition("drifted", "main header h1")),
        "Return to the table": await click("Back to the table", buildGridCondition("drifted")),
        "Clear the filter": await type("Filter servers", "", buildGridCondition("s00000")),
        "Open Problems": await click(/^Problems/, buildTextCondition("the global file and all projects")),
        "Open Servers": await click("Servers", buildGridCondition("drifted")),
        "Open the project menu": await click(/^Project: /, buildTextCondition("10 servers", "[role=menu]")),
      };
      await sleep(SETTLE_MS);
      await click(/^storefront/, buildTextCondition("Runs as"));
      await app.clickControls(/^Project: /);
      await sleep(SETTLE_MS);
      const reopen = await click(/^All projects/, buildGridCondition("drifted"));
      await sleep(SETTLE_MS);
      return { ...round, "Open All projects again": reopen };
    });
    for (const [label, duration] of Object.entries(timings)) printRow(label, formatMs(duration));

    await sleep(4 * SETTLE_MS);
    const processId = findAppProcess();
    const cpuBefore = readCpuMs(processId);
    await sleep(5000);
    printRow("CPU of the backend in 5 idle seconds", formatMs(readCpuMs(processId) - cpuBefore));
    printRow("inotify watches", String(countWatches(processId)));
  });
}

/** Returns the id of the `mcpdesk-app` process below this one. */
function findAppProcess() {
  const id = listProcessTree(process.pid).find((id) => readProcFile(`${id}/comm`).trim() === "mcpdesk-app");
  if (!id) throw new Error("No child process is named mcpdesk-app");
  return id;
}

const readProcFile = (path: string) => fs.readFileSync(`/proc/${path}`, "utf8");

/** Sums `utime` and `stime`, which count ticks of 10 ms and include the threads that have exited. */
function readCpuMs(id: number) {
  const [userTicks, systemTicks] = readProcFile(`${id}/stat`).split(" ").slice(13, 15);
  return (Number(userTicks) + Number(systemTicks)) * 10;
}

const countWatches = (id: number) =>
  fs
    .readdirSync(`/proc/${id}/fdinfo`)
    .flatMap((name) => readProcFile(`${id}/fdinfo/${name}`).match(/^inotify /gm) ?? []).length;
