// The only module that imports Tauri. Requests are declared in `crates/app/src/api/request.rs`.
import { Channel, invoke } from "@tauri-apps/api/core";
import type { AppEvent } from "../bindings/AppEvent";
import type { Request } from "../bindings/Request";

const COMMAND_NAME = "handle_request";

/** Maps each request name to the fields of its variant. */
type RequestMap = { [Variant in Request as keyof Variant]: Variant[keyof Variant] };
type RequestName = keyof RequestMap;
type RequestParameters<Name extends RequestName> = Omit<RequestMap[Name], "response">;

export function sendRequest<Name extends RequestName>(
  name: Name,
  ...[parameters]: keyof RequestParameters<Name> extends never ? [] : [RequestParameters<Name>]
) {
  return invoke<RequestMap[Name]["response"]>(COMMAND_NAME, { request: { [name]: parameters ?? {} } });
}

/** Subscribes to events and fetches the overview in one round trip, so that no change is missed. */
export function connectToBackend(onEvent: (event: AppEvent) => void) {
  return invoke<RequestMap["getOverview"]["response"]>(COMMAND_NAME, {
    request: { getOverview: {} },
    eventChannel: new Channel(onEvent),
  });
}
