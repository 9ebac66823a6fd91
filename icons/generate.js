// Renders icon.svg at the sizes that the bundles require.
import { run } from "@tauri-apps/cli";
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const temporaryDirectory = mkdtempSync(join(tmpdir(), "icons-"));
await run(["icon", join(import.meta.dirname, "icon.svg"), "--output", temporaryDirectory], "tauri");
for (const name of ["32x32.png", "128x128.png", "128x128@2x.png", "icon.png", "icon.icns", "icon.ico"]) {
  copyFileSync(join(temporaryDirectory, name), join(import.meta.dirname, name));
}
rmSync(temporaryDirectory, { recursive: true });
