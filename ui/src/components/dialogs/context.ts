import { hasContext, setContext } from "svelte";

const DIALOG_CONTEXT_KEY = Symbol("dialog");

export const setDialogContext = () => setContext(DIALOG_CONTEXT_KEY, true);

/** Returns whether the calling component is inside a `Dialog`. Call it only during initialization. */
export const hasDialogContext = () => hasContext(DIALOG_CONTEXT_KEY);
