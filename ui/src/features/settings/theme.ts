import { sendRequest } from "../../api/client";
import type { Theme } from "../../bindings/Theme";

/** Stores and applies `theme`. At startup, `src-tauri/src/app/theme.rs` sets the same attribute. */
export async function setTheme(theme: Theme) {
  const settings = await sendRequest("setTheme", { theme });
  document.documentElement.dataset.theme = settings.theme;
  return settings;
}
