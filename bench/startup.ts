import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import x11, { type XDisplay } from "x11";
import {
  PROJECT_DIRECTORY,
  BIN_DIRECTORY,
  PROJECT_CONFIG,
  formatConfig,
  type TestHome,
} from "../tests/e2e/harness/test_home.ts";
import { TIMEOUT_MS } from "../tests/e2e/harness/wait.ts";
import { PROJECT_COUNT, addProjects, generateServers } from "./inputs.ts";
import { computeMedian, formatMs, printRow, printTableHeader, formatRatio } from "./report.ts";

const ROUND_COUNT = Number(process.env.BENCH_ROUNDS ?? 7);
/** A column of pixels through the first rows' switches, which are blue. The empty window is all blue. */
const SAMPLE_COLUMN = { x: 24, y: 130, height: 100 };
const MEMORY_SETTLE_MS = 1500;
const IDLE_SETTLE_MS = 10_000;
const IDLE_MS = 5000;

type Launch = { program: string; args: string[]; env: TestHome["env"] };

/** Measures startup by polling the screen, with no WebDriver attached to either window. */
export async function benchmarkStartup(home: TestHome) {
  const display = await new Promise<XDisplay>((resolve) =>
    x11.createClient({ display: home.env.DISPLAY }, (_, it) => resolve(it)),
  );
  const { x, y, height } = SAMPLE_COLUMN;
  const hasBluePixel = () =>
    new Promise<boolean>((resolve) =>
      // Each pixel has four bytes: blue, green, red and padding.
      display.client.GetImage(2, display.screen[0].root, x, y, 1, height, 0xffffffff, (_, { data }) =>
        resolve(data.some((blue, index) => index % 4 === 0 && blue - (data[index + 2] ?? 0) > 100)),
      ),
    );
  /** Starts a window, and calls `measure` with its process id and start-up time once it has rendered. */
  const withProcess = async (
    { program, args, env }: Launch,
    measure: (id: number, startupMs: number) => number | Promise<number>,
  ) => {
    const start = performance.now();
    const child = home.spawnProcess(join(BIN_DIRECTORY, program), args, env);
    while (!(await hasBluePixel())) {
      if (performance.now() - start > TIMEOUT_MS)
        throw new Error(`Timed out after ${TIMEOUT_MS} ms waiting for ${program} to render`);
      await sleep(3);
    }
    const value = await measure(child.pid ?? NaN, performance.now() - start);
    process.kill(-(child.pid ?? NaN), "SIGKILL");
    await once(child, "exit");
    while (await hasBluePixel()) await sleep(3);
    return value;
  };
  // The launches alternate, so that a change in the machine's load affects all of them.
  const measureLaunches = async (
    launches: Launch[],
    roundCount: number,
    measure: Parameters<typeof withProcess>[1],
  ) => {
    const samples = launches.map((): number[] => []);
    for (let round = 0; round < roundCount; round++)
      for (const [index, launch] of launches.entries())
        samples[index]?.push(await withProcess(launch, measure));
    return samples.map(computeMedian);
  };
  const measureStartupTimes = (launches: Launch[]) =>
    measureLaunches(launches, ROUND_COUNT, (_, startupMs) => startupMs);

  const app = { program: "mcpdesk-app", args: [home.resolvePath(PROJECT_DIRECTORY)], env: home.env };
  const empty = { program: "examples/empty-window", args: [], env: home.env };
  const launches = [app, empty, { ...empty, env: { ...home.env, WEBKIT_DISABLE_COMPOSITING_MODE: "1" } }];
  try {
    printTableHeader("Window", "mcpdesk", "Empty Tauri window", "Ratio", "Empty, without OpenGL", "Ratio");
    for (const count of [12, 1000]) {
      home.writeFile(PROJECT_CONFIG, formatConfig(generateServers(count)));
      printComparison(`Start to the list, ${count} servers`, await measureStartupTimes(launches), formatMs);
      const memory = await measureLaunches(launches, 1, measureMemory);
      printComparison(`Memory (PSS), ${count} servers`, memory, (value) => `${value.toFixed(0)} MiB`);
    }

    home.writeFile(PROJECT_CONFIG, formatConfig(generateServers(12)));
    const manyProjects = { ...app, env: { ...home.env, XDG_DATA_HOME: home.resolvePath("many-projects") } };
    addProjects(home, manyProjects.env);
    printTableHeader("Window", `${PROJECT_COUNT} known projects`, "1 known project", "Ratio");
    printComparison("Start to the list", await measureStartupTimes([manyProjects, app]), formatMs);
    const idleCpuMs = await withProcess(manyProjects, measureIdleCpu);
    printRow(`CPU of the main threads in ${IDLE_MS / 1000} idle seconds`, formatMs(idleCpuMs), "", "");
  } finally {
    display.client.terminate();
  }
}

/** Prints the first value, then each other value with the ratio of the first to it. */
function printComparison(label: string, [value = NaN, ...baselines]: number[], format: typeof formatMs) {
  printRow(label, format(value), ...baselines.flatMap((it) => [format(it), formatRatio(value / it)]));
}

/** Returns the PSS of the process tree of `id` in MiB. */
async function measureMemory(id: number) {
  await sleep(MEMORY_SETTLE_MS);
  return sumProcField(listProcessTree(id), "smaps_rollup", /^Pss:\s+(\d+)/m) / 1024;
}

async function measureIdleCpu(id: number) {
  await sleep(IDLE_SETTLE_MS);
  const tree = listProcessTree(id);
  const readCpuMs = () => sumProcField(tree, "schedstat", /^(\d+)/) / 1e6;
  const before = readCpuMs();
  await sleep(IDLE_MS);
  return readCpuMs() - before;
}

export function listProcessTree(id: number): number[] {
  const children = fs
    .readdirSync(`/proc/${id}/task`)
    .map((task) => fs.readFileSync(`/proc/${id}/task/${task}/children`, "utf8"));
  return [id, ...(children.join(" ").match(/\d+/g) ?? []).flatMap((child) => listProcessTree(Number(child)))];
}

function sumProcField(ids: number[], file: string, pattern: RegExp) {
  return ids.reduce(
    (total, id) => total + Number(pattern.exec(fs.readFileSync(`/proc/${id}/${file}`, "utf8"))?.[1]),
    0,
  );
}
