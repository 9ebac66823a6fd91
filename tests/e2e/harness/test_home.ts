import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { Readable } from "node:stream";
import { waitUntil } from "./wait.ts";

export const BIN_DIRECTORY = resolve(
  process.env.MCPDESK_BIN_DIR ?? join(import.meta.dirname, "../../../target/debug"),
);
export const GLOBAL_CONFIG = ".cursor/mcp.json";
export const PROJECT_DIRECTORY = "code/storefront";
export const PROJECT_CONFIG = `${PROJECT_DIRECTORY}/.cursor/mcp.json`;

/** Returns a D-Bus config without service activation, which isolates tests from the user's desktop. */
const formatBusConfig = (socket: string) => `<busconfig>
  <type>session</type><listen>unix:path=${socket}</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>`;

const pickRandomCharacter = (alphabet: string) => alphabet.charAt(randomInt(alphabet.length));

/** Generates a random token that alternates uppercase, digit and lowercase, so that it contains no word. */
export const generateToken = (prefix = "ghp_") =>
  prefix +
  Array.from({ length: 12 }, () =>
    ["BCDFGHJKLM", "23456789", "npqrstvwz"].map(pickRandomCharacter).join(""),
  ).join("");

export const formatConfig = (servers: object) => JSON.stringify({ mcpServers: servers }, null, 2) + "\n";

/** A temporary home directory with a private display, D-Bus and keyring. Paths are relative to `root`. */
export class TestHome {
  readonly #temporaryDirectory = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "mcpdesk-")));
  readonly #children: ChildProcess[] = [];
  readonly root = join(this.#temporaryDirectory, "home");
  readonly env: Record<string, string> = {
    HOME: this.root,
    PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
    SHELL: "/bin/bash",
    LANG: "C.UTF-8",
    XDG_RUNTIME_DIR: this.#temporaryDirectory,
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${this.#temporaryDirectory}/bus`,
    NO_AT_BRIDGE: "1",
  };

  async startServices() {
    fs.mkdirSync(this.resolvePath(PROJECT_DIRECTORY), { recursive: true });
    const busConfigPath = join(this.#temporaryDirectory, "bus.conf");
    fs.writeFileSync(busConfigPath, formatBusConfig(join(this.#temporaryDirectory, "bus")));
    const [display] = await Promise.all([
      readFirstOutput(
        this.spawnProcess("Xvfb", [
          "-displayfd",
          "1",
          "-screen",
          "0",
          "2560x1600x24",
          "-nolisten",
          "tcp",
          "-noreset",
        ]),
      ),
      readFirstOutput(
        this.spawnProcess("dbus-daemon", [`--config-file=${busConfigPath}`, "--nofork", "--print-address"]),
      ),
    ]);
    this.env.DISPLAY = `:${display}`;
  }

  async startKeyring() {
    this.spawnProcess("gnome-keyring-daemon", ["--foreground", "--unlock", "--components=secrets"]).stdin.end(
      "password",
    );
    const ping = [
      "--session",
      "--print-reply",
      "--dest=org.freedesktop.secrets",
      "/",
      "org.freedesktop.DBus.Peer.Ping",
    ];
    await waitUntil(() => this.runCommand("dbus-send", ping));
  }

  resolvePath(file: string) {
    return join(this.root, file);
  }

  readFile(file: string) {
    return fs.readFileSync(this.resolvePath(file), "utf8");
  }

  /** Writes `file` atomically by rename, as editors do. */
  writeFile(file: string, text: string, mode = 0o644) {
    fs.mkdirSync(dirname(this.resolvePath(file)), { recursive: true });
    fs.writeFileSync(this.resolvePath(`${file}.new`), text, { mode });
    fs.renameSync(this.resolvePath(`${file}.new`), this.resolvePath(file));
  }

  findFilesContaining(text: string) {
    const files = fs.readdirSync(this.root, { recursive: true, encoding: "utf8" });
    const containsText = (path: string) =>
      fs.statSync(path, { throwIfNoEntry: false })?.isFile() && fs.readFileSync(path).includes(text);
    return files.filter((file) => containsText(this.resolvePath(file)));
  }

  runCommand(program: string, args: string[], env = this.env) {
    return execFileSync(program, args, {
      env,
      cwd: this.resolvePath(PROJECT_DIRECTORY),
      encoding: "utf8",
      stdio: "pipe",
    });
  }

  /** Spawns `program` in a new process group, which `dispose` terminates. */
  spawnProcess(program: string, args: string[], env = this.env) {
    const child = spawn(program, args, {
      env,
      cwd: this.root,
      detached: true,
      stdio: ["pipe", "pipe", process.env.VERBOSE ? "inherit" : "ignore"],
    });
    this.#children.push(child);
    return child;
  }

  async dispose() {
    for (const child of this.#children.toReversed()) {
      if (!child.pid || child.exitCode !== null || child.signalCode !== null) continue;
      process.kill(-child.pid);
      await once(child, "exit");
    }
    fs.rmSync(this.#temporaryDirectory, { recursive: true, force: true, maxRetries: 5 });
  }
}

async function readFirstOutput(child: ChildProcess & { stdout: Readable }) {
  const exited = once(child, "exit").then(() =>
    Promise.reject(new Error(`Process ${child.spawnfile} exited before writing to stdout`)),
  );
  const [data] = await Promise.race([once(child.stdout, "data"), exited]);
  return String(data).trim();
}
