// Compares `outdated` with `npm outdated` for the same packages on a loopback registry.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { startHttpServer } from "../tests/e2e/harness/servers.ts";
import {
  formatConfig,
  PROJECT_CONFIG,
  PROJECT_DIRECTORY,
  type TestHome,
} from "../tests/e2e/harness/test_home.ts";
import { MCPDESK } from "./hyperfine.ts";
import { computeMedian, formatMs, formatRatio, printRow, printTableHeader } from "./report.ts";

const PACKAGE_COUNTS = [12, 200];
const ROUND_COUNT = 3;

export async function benchmarkVersions(home: TestHome) {
  const origin = await startHttpServer(home, "../../bench/packages.mjs");
  home.writeFile(".npmrc", `registry=${origin}\nupdate-notifier=false\n`);
  printTableHeader("Outdated packages", "`mcpdesk outdated`", "`npm outdated`", "Ratio");
  for (const count of PACKAGE_COUNTS) {
    writePackages(home, count);
    const measureRound = () => [MCPDESK, "npm"].map((program) => measureOutdated(home, program, count));
    // The first round fills npm's cache.
    const rounds = Array.from({ length: ROUND_COUNT + 1 }, measureRound).slice(1);
    const [cliMs = NaN, npmMs = NaN] = [0, 1].map((index) =>
      computeMedian(rounds.map((it) => it[index] ?? NaN)),
    );
    printRow(String(count), formatMs(cliMs), formatMs(npmMs), formatRatio(npmMs / cliMs));
  }
}

/** Writes `count` packages at version 1.0.0, both as servers and as installed dependencies. */
function writePackages(home: TestHome, count: number) {
  const names = Array.from({ length: count }, (_, index) => `server-${index}`);
  const entries = names.map((name) => [name, { command: "npx", args: ["-y", `${name}@1.0.0`] }] as const);
  home.writeFile(PROJECT_CONFIG, formatConfig(Object.fromEntries(entries)));
  const dependencies = Object.fromEntries(names.map((name) => [name, "1.0.0"]));
  home.writeFile(`${PROJECT_DIRECTORY}/package.json`, JSON.stringify({ dependencies }));
  for (const name of names) {
    const manifest = JSON.stringify({ name, version: "1.0.0" });
    home.writeFile(`${PROJECT_DIRECTORY}/node_modules/${name}/package.json`, manifest);
  }
}

/** Returns the duration in ms of `program outdated`, which must report a new version of `count` packages. */
function measureOutdated(home: TestHome, program: string, count: number) {
  const options = { env: home.env, cwd: home.resolvePath(PROJECT_DIRECTORY), encoding: "utf8" } as const;
  const start = performance.now();
  const { stdout, stderr } = spawnSync(program, ["outdated"], options);
  const duration = performance.now() - start;
  assert.equal(stdout.match(/1\.49\.0/g)?.length, count, stderr);
  return duration;
}
