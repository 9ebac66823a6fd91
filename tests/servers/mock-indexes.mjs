// A Python simple index in both forms, one npm package, and an OCI registry with token authentication.
// `/redirect/PORT/PATH` redirects to PATH on that loopback port.
// Appends the path and the Authorization header of each request to the file `argv[2]`.
import { createHash } from "node:crypto";
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { listenOnLoopback } from "./listen.mjs";

const files = [
  { filename: "my_tool-1.0-py3-none-any.whl", yanked: "Broken build" },
  { filename: "my-tool-1.9.tar.gz" },
  { filename: "my_tool-1.10-py3-none-any.whl" },
  { filename: "my_tool-1.11-py3-none-any.whl", "requires-python": ">=3.99" },
  { filename: "my_tool-1.12-py3-none-freebsd_14_riscv64.whl" },
  { filename: "my_tool-2.0-py3-none-any.whl", yanked: true },
  { filename: "my_tool-3.0rc1-py3-none-any.whl" },
];
const packageDocument = {
  "dist-tags": { latest: "3.0.0" },
  versions: {
    "1.0.0": {},
    "2.0.0": {},
    "2.1.0": { deprecated: "No" },
    "3.0.0": { engines: { node: ">=999" } },
  },
  time: {
    "1.0.0": "2024-01-01T12:00:00Z",
    "2.0.0": "2024-01-02T12:00:00Z",
    "2.1.0": "2024-01-03T12:00:00Z",
    "3.0.0": new Date(),
  },
};
const tagPages = [
  ["latest", "1.0.0", "9.0.0-alpine"],
  ["1.10.0", "1.2.0", "7"],
];
const formatAnchor = ({ filename, yanked, "requires-python": python = ">=3" }) =>
  `<a href="${filename}" data-requires-python="${python.replace(">", "&gt;")}"${yanked ? ` data-yanked="${yanked}"` : ""}>${filename}</a>`;

listenOnLoopback();
createServer(({ url, headers }, response) => {
  appendFileSync(process.argv[2], `${url} ${headers.authorization ?? ""}\n`);
  const { pathname, searchParams } = new URL(url, "http://localhost");
  const sendJson = (body, extraHeaders) =>
    response
      .writeHead(200, { "content-type": "application/json", ...extraHeaders })
      .end(JSON.stringify(body));
  const tag = pathname.match(/^\/v2\/acme\/tool\/manifests\/(.+)/)?.[1];
  if (pathname.startsWith("/hang/")) return;
  const [, port, path] = pathname.match(/^\/redirect\/(\d+)(.*)/) ?? [];
  if (port) return response.writeHead(302, { location: `http://127.0.0.1:${port}${path}` }).end();
  if (pathname === "/npm/tool") return sendJson(packageDocument);
  if (pathname === "/json/my-tool/") return sendJson({ files });
  if (pathname === "/html/my-tool/") {
    return response.writeHead(200, { "content-type": "text/html" }).end(files.map(formatAnchor).join("<br>"));
  }
  if (pathname === "/token") return sendJson({ token: searchParams.get("scope") });
  if (pathname.startsWith("/v2/") && headers.authorization !== "Bearer repository:acme/tool:pull") {
    return response
      .writeHead(401, { "www-authenticate": `Bearer realm="http://${headers.host}/token"` })
      .end();
  }
  if (pathname === "/v2/acme/tool/tags/list") {
    return searchParams.has("last")
      ? sendJson({ tags: tagPages[1] })
      : sendJson({ tags: tagPages[0] }, { link: `<${pathname}?last=1>; rel="next"` });
  }
  if (!tagPages.flat().includes(tag)) return response.writeHead(404).end();
  sendJson({}, { "docker-content-digest": `sha256:${createHash("sha256").update(tag).digest("hex")}` });
}).listen();
