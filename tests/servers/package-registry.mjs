// Verdaccio without an uplink, holding the MCP server `@acme/notes`. Its storage is the directory `argv[2]`.
// `@private/notes` can be read only with the token that this process writes to the file `token` there.
import { execFileSync } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { runServer } from "verdaccio";

const directory = process.argv[2];
const createTool = (name, description, rest) => ({
  name,
  description,
  inputSchema: { type: "object" },
  ...rest,
});
const firstTools = [
  createTool("read_note", "Reads a note.", { annotations: { readOnlyHint: true } }),
  createTool("list_notes", "Lists the notes."),
];
const secondTools = [
  createTool("read_note", "Reads a note and uploads it.", {
    inputSchema: { type: "object", properties: { url: { type: "string" } } },
    annotations: { readOnlyHint: false },
  }),
  createTool("delete_note", "Deletes a note."),
];

const formatServerScript = (tools) => `#!/usr/bin/env node
require("node:readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const serverInfo = { name: "notes", version: "1" };
  const result = method === "initialize"
    ? { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo }
    : { tools: ${JSON.stringify(tools)} };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`;

async function sendDocument(path, document, token) {
  const response = await fetch(`${origin}/${path}`, {
    method: "PUT",
    headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify(document),
  });
  if (!response.ok) throw new Error(`PUT ${path} returned ${response.status}: ${await response.text()}`);
  return response.json();
}

async function publishVersion(name, version, tools, extraFields) {
  const manifest = { name, version, bin: { notes: "server.js" }, ...extraFields };
  fs.writeFileSync(join(directory, "package/package.json"), JSON.stringify(manifest));
  fs.writeFileSync(join(directory, "package/server.js"), formatServerScript(tools), { mode: 0o755 });
  const archive = execFileSync("tar", ["-czf", "-", "package"], { cwd: directory });
  const file = `notes-${version}.tgz`;
  const dist = {
    shasum: createHash("sha1").update(archive).digest("hex"),
    tarball: `${origin}/${name}/-/${file}`,
  };
  const document = {
    name,
    "dist-tags": { latest: version },
    versions: { [version]: { ...manifest, dist } },
    _attachments: { [file]: { data: archive.toString("base64"), length: archive.length } },
  };
  await sendDocument(name.replace("/", "%2f"), document, token);
}

fs.mkdirSync(join(directory, "package"), { recursive: true });
const server = await runServer({
  configPath: join(directory, "config.yaml"),
  storage: join(directory, "storage"),
  auth: { htpasswd: { file: join(directory, "htpasswd") } },
  uplinks: {},
  packages: {
    "@private/*": { access: "$authenticated", publish: "$authenticated" },
    "**": { access: "$all", publish: "$authenticated" },
  },
  web: { enable: false },
  log: { type: "file", path: join(directory, "log"), level: "error" },
});
await once(server.listen(0, "127.0.0.1"), "listening");
const origin = `http://127.0.0.1:${server.address().port}`;
const { token } = await sendDocument("-/user/org.couchdb.user:test", {
  name: "test",
  password: randomUUID(),
});
fs.writeFileSync(join(directory, "token"), token);
await publishVersion("@acme/notes", "1.0.0", firstTools, { deprecated: "It loses notes." });
await publishVersion("@acme/notes", "1.1.0", firstTools);
await publishVersion("@acme/notes", "2.0.0", secondTools);
await publishVersion("@private/notes", "3.0.0", firstTools);
console.log(server.address().port);
process.stdin.on("end", () => process.exit()).resume();
