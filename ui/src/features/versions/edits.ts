import type { PackageStatus } from "../../bindings/PackageStatus";
import type { VersionAction } from "../../bindings/VersionAction";
import type { VersionEdit } from "../../bindings/VersionEdit";

/** Returns an edit for each of `statuses` to which `action` applies. */
export function createEdits(action: VersionAction, statuses: PackageStatus[]): VersionEdit[] {
  return statuses.flatMap((status) => {
    const version = action === "update" ? status.latest : status.canPin && status.current;
    const { server, index, requested } = status;
    return version ? [{ server, index, package: status.package, requested, version }] : [];
  });
}

export const abbreviateDigest = (version: string) => version.replace(/(sha256:[0-9a-f]{12})[0-9a-f]+/, "$1…");
