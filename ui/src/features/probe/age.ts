// The age of test results. A component that calls these functions is updated as time passes.
import { createSubscriber } from "svelte/reactivity";

const MINUTE_MS = 60_000;
const MAX_FRESH_AGE_MS = 10 * MINUTE_MS;

const subscribeToClock = createSubscriber((update) => {
  const timer = setInterval(update, MINUTE_MS / 2);
  return () => clearInterval(timer);
});

function getAgeMs(testedAt: number) {
  subscribeToClock();
  return Date.now() - testedAt;
}

/** Whether the result may be presented as the server's current state. */
export const isFresh = ({ testedAt, restored }: { testedAt: number | null; restored: boolean }) =>
  !restored && testedAt !== null && getAgeMs(testedAt) < MAX_FRESH_AGE_MS;

export function formatAge(testedAt: number | null) {
  const minutes = testedAt === null ? 0 : Math.floor(getAgeMs(testedAt) / MINUTE_MS);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / (24 * 60))} d ago`;
}
