// Benchmarks every CLI command on small and large config files.
import {
  generateToken,
  PROJECT_CONFIG,
  formatConfig,
  type TestHome,
} from "../tests/e2e/harness/test_home.ts";
import { MCPDESK, createCliRun, measureCommands, type BenchmarkRun } from "./hyperfine.ts";
import { generateInvalidConfig, generateServers } from "./inputs.ts";
import { printTimingsBySize } from "./report.ts";

export async function benchmarkCommands(home: TestHome) {
  await printTimingsBySize("Command", [12, 1000, 10000], (serverCount) => {
    const entries = generateServers(serverCount);
    const [name] = Object.keys(entries);
    const secret = { command: "node", env: { API_KEY: generateToken() } };
    home.writeFile("clean.json", formatConfig(entries));
    home.writeFile("secret.json", formatConfig({ ...entries, secret }));
    home.writeFile("messy.json", generateInvalidConfig(serverCount));
    home.writeFile("other.json", formatConfig({ imported: { url: "https://example.com/mcp" } }));
    home.writeFile(PROJECT_CONFIG, "{}");

    /** Each run starts from a copy of `file` as the project config and no global config, after `setupCommands`. */
    const createBenchmarkRun = (file: string, args: string, ...setupCommands: string[]): BenchmarkRun => {
      const steps = [
        `rm -f ${home.resolvePath(".cursor/mcp.json")}`,
        `cp ${home.resolvePath(file)} ${home.resolvePath(PROJECT_CONFIG)}`,
        ...["history --clear", ...setupCommands].map((step) => createCliRun(step).command),
      ];
      return { ...createCliRun(args), prepare: `sh -ec "${steps.join("; ")}"` };
    };
    const createCleanRun = (args: string, ...setupCommands: string[]) =>
      createBenchmarkRun("clean.json", args, ...setupCommands);
    const change = `set ${name} args.0 other`;
    const runs = {
      "`check`": createCleanRun("check"),
      "`check`, messy file": createBenchmarkRun("messy.json", "check"),
      "`check --fix`, messy file": createBenchmarkRun("messy.json", "check --fix"),
      "`list --json`": createCleanRun("list --json"),
      "`show`": createCleanRun(`show ${name}`),
      "`set`": createCleanRun(change),
      "`rename`": createCleanRun(`rename ${name} other`),
      "`disable`": createCleanRun(`disable ${name}`),
      "`move`": createCleanRun(`move ${name} --to global`),
      "`remove`": createCleanRun(`remove ${name}`),
      "`history`": createCleanRun("history", change),
      "`undo`": createCleanRun("undo", change),
      "`secrets list`, messy file": createBenchmarkRun("messy.json", "secrets list"),
      "`secrets move`, to the keychain": createBenchmarkRun(
        "secret.json",
        "secrets move --yes --to keychain",
      ),
      "`secrets move`, to a variable": createBenchmarkRun("secret.json", "secrets move --yes --to env"),
      "`secrets restore`": createBenchmarkRun(
        "secret.json",
        "secrets restore --yes",
        "secrets move --yes --to keychain",
      ),
      "`import` of one": createCleanRun(`import ${home.resolvePath("other.json")} --scope project --yes`),
      "`import` of all": createBenchmarkRun(
        "other.json",
        `import ${home.resolvePath("clean.json")} --scope project --yes`,
      ),
      "`export`": createCleanRun(`export ${name}`),
      "`search`": createCleanRun("search notes"),
    };
    const durations = measureCommands(home, Object.values(runs), 2);
    home.runCommand(MCPDESK, ["secrets", "uninstall", "--yes"]);
    return Object.fromEntries(Object.keys(runs).map((label, index) => [label, durations[index] ?? NaN]));
  });
}
