// A mock npm registry on loopback on which every package has 50 versions. Prints its port.
import { createServer } from "node:http";

const versions = Array.from({ length: 50 }, (_, index) => `1.${index}.0`);

const server = createServer(({ url }, response) => {
  const name = url.slice(1);
  const manifests = versions.map((version) => [version, { name, version, engines: { node: ">=18" } }]);
  const document = {
    name,
    "dist-tags": { latest: versions.at(-1) },
    versions: Object.fromEntries(manifests),
  };
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(document));
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
