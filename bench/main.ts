// Prints the tables of docs/performance.md. `scripts/bench` builds the binaries and installs other tools.
import { TestHome } from "../tests/e2e/harness/test_home.ts";
import { startHttpServer } from "../tests/e2e/harness/servers.ts";
import { benchmarkAllProjects } from "./all_projects.ts";
import { benchmarkPalette } from "./palette.ts";
import { benchmarkCommands } from "./commands.ts";
import { benchmarkOtherTools } from "./comparison.ts";
import { benchmarkProjects } from "./projects.ts";
import { benchmarkRelay } from "./relay.ts";
import { benchmarkStartup } from "./startup.ts";
import { benchmarkStatus } from "./status.ts";
import { benchmarkVersions } from "./versions.ts";
import { benchmarkInteractions } from "./window.ts";

const suites = {
  peers: benchmarkOtherTools,
  commands: benchmarkCommands,
  projects: benchmarkProjects,
  status: benchmarkStatus,
  versions: benchmarkVersions,
  relay: benchmarkRelay,
  "start-up": benchmarkStartup,
  window: benchmarkInteractions,
  "all-projects": benchmarkAllProjects,
  palette: benchmarkPalette,
};
const selectedSuites = process.argv.slice(2);

for (const [name, runSuite] of Object.entries(suites)) {
  if (selectedSuites.length > 0 && !selectedSuites.includes(name)) continue;
  const home = new TestHome();
  try {
    await home.startServices();
    await home.startKeyring();
    const MCPDESK_REGISTRY = await startHttpServer(home, "../../bench/registry.mjs");
    Object.assign(home.env, {
      BENCH_TOKEN: "set",
      DO_NOT_TRACK: "1",
      AGNIX_TELEMETRY: "0",
      MCPDESK_REGISTRY,
    });
    await runSuite(home);
  } finally {
    await home.dispose();
  }
}
