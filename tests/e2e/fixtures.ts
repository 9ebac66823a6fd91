// Sample config files that populate every view.
import type { TestHome } from "./harness/test_home.ts";
import {
  PROJECT_DIRECTORY,
  GLOBAL_CONFIG,
  generateToken,
  PROJECT_CONFIG,
  formatConfig,
  type WindowOptions,
} from "./harness/index.ts";

const github = { command: "npx", args: ["-y", "@modelcontextprotocol/server-github"] };

const globalFile = {
  mcpServers: {
    context7: { url: "https://mcp.context7.com/mcp" },
    filesystem: {
      command: "npx",
      args: ["-y", "@modelcontextprotocol/server-filesystem", "${userHome}/code"],
    },
    github: { ...github, env: { GITHUB_TOKEN: "${env:GITHUB_TOKEN}" } },
    linear: {
      url: "https://mcp.linear.app/mcp",
      auth: { CLIENT_ID: "storefront-dev", scopes: ["read", "write"] },
    },
    sentry: { url: "https://mcp.sentry.dev/mcp", headers: { Authorization: `Bearer ${generateToken("")}` } },
  },
  disabledMcpServers: { playwright: { command: "npx", args: ["@playwright/mcp"] } },
};

const projectFile = formatConfig({
  github: {
    ...github,
    env: { GITHUB_TOKEN: generateToken(), REPO_ROOT: "${workspaceFolder}/web" },
    envFile: ".env.locl",
  },
  postgres: { command: "uvx", args: ["postgres-mcp", "postgresql://localhost/shop"], env: { PGPORT: 5432 } },
});

function prepareHome(home: TestHome) {
  // Empty stubs: they are resolved on PATH but never executed.
  for (const program of ["npx", "uvx"]) home.writeFile(`.local/bin/${program}`, "", 0o755);
  home.runCommand("git", ["init", "--quiet"]);
  home.runCommand("git", ["add", ".cursor"]);
}

export const sampleOptions: WindowOptions = {
  files: {
    [GLOBAL_CONFIG]: JSON.stringify(globalFile, null, 2) + "\n",
    [PROJECT_CONFIG]: projectFile,
    [`${PROJECT_DIRECTORY}/.env.local`]: "LOG_LEVEL=info\n",
    ".config/Claude/claude_desktop_config.json": formatConfig({
      github,
      memory: { command: "npx", args: ["-y", "@modelcontextprotocol/server-memory"] },
    }),
    ".codex/config.toml": '[mcp_servers.docs]\nurl = "https://docs.example.com/mcp"\n',
    ".profile": 'export PATH="$HOME/.local/bin:$PATH" GITHUB_TOKEN=unused\n',
  },
  prepare: prepareHome,
};
