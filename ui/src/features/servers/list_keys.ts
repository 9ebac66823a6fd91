import { isMac } from "../../utils/labels";

/** Returns whether Ctrl is pressed, or Cmd on macOS. */
export const hasCommandKey = (event: KeyboardEvent | MouseEvent) => (isMac ? event.metaKey : event.ctrlKey);

/** Returns the list command that `event` is the shortcut of, if any. */
export function getListCommand(event: KeyboardEvent) {
  const { key, code, shiftKey, ctrlKey, altKey } = event;
  if (altKey) return null;
  if (key === "ContextMenu" || (key === "F10" && shiftKey)) return "openMenu";
  if (key === "F2") return "rename";
  if (key === "Delete" || (isMac && key === "Backspace" && event.metaKey)) return "remove";
  // macOS reserves Cmd+Space.
  if (key === " " && ctrlKey) return "toggle";
  if (!hasCommandKey(event) || shiftKey) return null;
  // On a non-Latin keyboard layout, use the physical key code.
  const letter = (/^\w$/.test(key) ? key : code.replace(/^Key/, "")).toLowerCase();
  return letter === "a" ? "selectAll" : letter === "d" ? "duplicate" : null;
}
