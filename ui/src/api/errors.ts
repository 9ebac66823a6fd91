import type { ErrorView } from "../bindings/ErrorView";
import { sendRequest } from "./client";

export const isErrorView = (error: unknown): error is ErrorView =>
  typeof error === "object" && error !== null && "help" in error;

/** Requests reject with an `ErrorView`. Any other value of `error` is a bug in the page, and is logged. */
export function toErrorView(error: unknown): ErrorView {
  if (isErrorView(error)) return error;
  logPageError(error);
  return {
    code: "internal",
    message: `Internal error in mcpdesk: ${String(error)}`,
    help: "Try again, and report this error.",
    action: { kind: "openLog" },
  };
}

export function logPageError(error: unknown) {
  // WebKit omits the message from `stack`.
  const message = error instanceof Error ? `${error}\n${error.stack ?? ""}` : String(error);
  // An unhandled rejection of this request would call `logPageError` recursively.
  sendRequest("logPageError", { message }).catch(console.error);
}

/** Rethrows `error` unless its code is `not-found`: another process may have removed the entry. */
export function ignoreNotFound(error: unknown) {
  const view = toErrorView(error);
  if (view.code !== "not-found") throw view;
  return null;
}
