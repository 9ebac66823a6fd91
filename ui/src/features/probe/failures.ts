import { probes } from "../../state/probes.svelte";

/** Returns the results of the active servers whose last completed test failed, unless they changed since. */
export const listFailedTests = () => probes.status?.rows.filter(({ failure }) => failure) ?? [];
