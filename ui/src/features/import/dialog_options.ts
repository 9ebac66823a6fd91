import type { ImportSource } from "../../bindings/ImportSource";
import type { ClientView } from "../../bindings/ClientView";

/** `source` is parsed when the dialog opens. If `clients` is set, the client list receives initial focus. */
export type AddDialogOptions = { source?: ImportSource; clients?: ClientView[] };
