import net from "node:net";

// Makes every server of this process listen on a free loopback port and print it, ignoring the requested port.
// The process exits on stdin EOF, so that it cannot outlive the test that started it.
// With REQUIRED_AUTHORIZATION set, a request without that Authorization header receives HTTP 401.
export function listenOnLoopback() {
  const listen = net.Server.prototype.listen;
  net.Server.prototype.listen = function () {
    if (process.env.REQUIRED_AUTHORIZATION) requireAuthorization(this, process.env.REQUIRED_AUTHORIZATION);
    // Closing an idle connection would race with a slow client that reuses it.
    this.keepAliveTimeout = 0;
    return listen.call(this, 0, "127.0.0.1", () => process.stdout.write(`${this.address().port}\n`));
  };
  console.log = console.error = () => {};
  process.stdin.on("end", () => process.exit()).resume();
}

function requireAuthorization(server, authorization) {
  const [handleRequest] = server.listeners("request");
  server.removeAllListeners("request").on("request", (request, response) => {
    if (request.headers.authorization === authorization) handleRequest(request, response);
    else response.writeHead(request.url.startsWith("/.well-known") ? 404 : 401).end();
  });
}
