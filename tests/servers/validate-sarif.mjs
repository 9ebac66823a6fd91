// Validates the SARIF log at the path in the first argument against the 2.1.0 schema in Microsoft's SARIF SDK.
import fs from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";

const packageUrl = import.meta.resolve("@microsoft/sarif-multitool-ts");
const readJson = (path) => JSON.parse(fs.readFileSync(path, "utf8"));
// One of the schema's patterns is invalid in Unicode mode.
const ajv = addFormats(new Ajv2020({ strict: false, allErrors: true, unicodeRegExp: false }));
if (
  !ajv.validate(readJson(new URL("../assets/sarif-2.1.0.schema.json", packageUrl)), readJson(process.argv[2]))
) {
  console.error(ajv.errorsText());
  process.exitCode = 1;
}
