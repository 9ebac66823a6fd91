import type { ServerId } from "../../bindings/ServerId";
import { navigation } from "../../state/navigation.svelte";
import { isSameServer } from "../../utils/server_id";
import { selection } from "./selection.svelte";

/** What the server's pane should display next. The pane resets each field once it has complied. */
export const paneRequest = $state({ rename: false, tools: false });

/** Opens `server` with its name input or its Tools tab active. */
export async function showServerPart(server: ServerId, part: keyof typeof paneRequest) {
  await selection.selectOnly(server);
  paneRequest[part] = isSameServer(server, navigation.selected);
}
