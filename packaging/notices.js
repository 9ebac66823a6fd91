// Prints the licences of the bundled crates and npm packages, deduplicated by text.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const packagesByLicense = new Map();
for (const { name, version, license, directory } of [...listCrates(), ...listNpmPackages()]) {
  const files = readdirSync(directory, { withFileTypes: true }).filter(
    (file) => file.isFile() && /^(licen[cs]e|copying|notice)/i.test(file.name),
  );
  const texts = files.map((file) => readFileSync(join(directory, file.name), "utf8").trim());
  for (const text of texts.length > 0 ? texts : ["These come without a licence file."]) {
    packagesByLicense.set(text, [...(packagesByLicense.get(text) ?? []), `${name} ${version} (${license})`]);
  }
}
for (const [text, names] of packagesByLicense)
  console.log(`${"=".repeat(80)}\n${names.join("\n")}\n\n${text}\n`);

function listCrates() {
  const linked = new Set(
    runCommand("cargo tree --locked -p mcpdesk -e normal,no-proc-macro --prefix none").split("\n"),
  );
  return JSON.parse(runCommand("cargo metadata --locked --format-version 1"))
    .packages.filter((crate) => linked.has(`${crate.name} v${crate.version}`))
    .map((crate) => ({ ...crate, directory: dirname(crate.manifest_path) }));
}

/** Returns the npm packages that ui/src imports, and their transitive dependencies. */
function listNpmPackages() {
  const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
  const sources = runCommand("git grep -h import -- ui/src");
  const isImported = (name) => sources.includes(`"${name}"`) || sources.includes(`"${name}/`);
  const names = new Set(Object.keys(packages[""].devDependencies).filter(isImported));
  for (const name of names) {
    for (const dependency of Object.keys(packages[`node_modules/${name}`]?.dependencies ?? {}))
      names.add(dependency);
  }
  return [...names]
    .map((name) => ({ name, directory: `node_modules/${name}`, ...packages[`node_modules/${name}`] }))
    .filter((entry) => entry.version);
}

function runCommand(commandLine) {
  const [program, ...args] = commandLine.split(" ");
  return execFileSync(program, args, { encoding: "utf8", maxBuffer: Infinity });
}
