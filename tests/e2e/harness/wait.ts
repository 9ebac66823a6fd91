import { setTimeout } from "node:timers/promises";

/** The polling timeout, which only a failing test reaches. Set `WAIT_MS` to shorten it during development. */
export const TIMEOUT_MS = Number(process.env.WAIT_MS ?? 90_000);
const RETRY_INTERVAL_MS = 25;

/** Retries `attempt` until it does not throw. Rethrows its last error after `TIMEOUT_MS`. */
export async function waitUntil<T>(attempt: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + TIMEOUT_MS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await setTimeout(RETRY_INTERVAL_MS);
    }
  }
}
