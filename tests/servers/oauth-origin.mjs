// An MCP server that is its own authorization server. Prints its port, and serves until stdin closes.
// Usage: node oauth-origin.mjs BEHAVIOUR
//   no-metadata    only the default endpoints of revision 2025-03-26
//   lost-resource  authorization server metadata, and a link to resource metadata that returns 404
//   key-only       no OAuth: every path returns the same error
import http from "node:http";
import { listenOnLoopback } from "./listen.mjs";

const behaviour = process.argv[2];

function handleRequest(request, response) {
  const { origin, pathname } = new URL(request.url, `http://${request.headers.host}`);
  if (pathname === "/mcp") {
    const link = behaviour === "lost-resource" ? ` resource_metadata="${origin}/lost"` : "";
    return response.writeHead(401, { "www-authenticate": `Bearer${link}` }).end();
  }
  if (behaviour === "key-only" || pathname === "/authorize") return response.writeHead(400).end();
  if (behaviour === "lost-resource" && pathname === "/.well-known/oauth-authorization-server") {
    return response.end(
      JSON.stringify({
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ["code"],
      }),
    );
  }
  response.writeHead(404).end();
}

listenOnLoopback();
http.createServer(handleRequest).listen();
