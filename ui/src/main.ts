import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./theme.css";
import { mount } from "svelte";
import App from "./App.svelte";
import { connectToBackend } from "./api/client";
import { logPageError } from "./api/errors";
import { handleBackendEvent } from "./layout/commands";
import { navigation } from "./state/navigation.svelte";
import { loadProject } from "./state/reload";
import { dialogs } from "./state/dialogs.svelte";
import { toasts } from "./state/toasts.svelte";

// Display every uncaught error. `showError` also logs those that do not come from the backend.
addEventListener("unhandledrejection", (event) => toasts.showError(event.reason));
addEventListener("error", (event) => {
  // Only an event without `error` may be harmless, such as a ResizeObserver loop notification.
  if (event.error) toasts.showError(event.error);
  else logPageError(event.message);
});

// Injected to avoid a circular import: `UnsavedDialog` imports `navigation`.
navigation.promptUnsavedDraft = () =>
  dialogs.openDialog(import("./features/editor/UnsavedDialog.svelte"), {});

const initialOverview = connectToBackend(handleBackendEvent);
// Load the fonts during the request. Otherwise the first layout uses a fallback font, and is then repeated.
for (const family of ["Inter Variable", "JetBrains Mono Variable"])
  void document.fonts.load(`1em "${family}"`);
void loadProject(() => initialOverview);
mount(App, { target: document.body });
