// Measures interactions inside the page, from the input event to the paint of its result.
import assert from "node:assert/strict";
import type { AppDriver } from "../tests/e2e/harness/app.ts";
import { TIMEOUT_MS, waitUntil } from "../tests/e2e/harness/wait.ts";
import { computeMedian } from "./report.ts";

const ROUND_COUNT = Number(process.env.BENCH_ROUNDS ?? 5);

/**
 * Page script that defines `waitForPaint`, which resolves to `true` after the first frame in which `condition` is
 * true, or to `false` after `TIMEOUT_MS`. Without `condition`, it resolves after the next frame. A message posted
 * from an animation frame callback is delivered after that frame's layout and paint.
 */
export const PAINT_OBSERVER_SCRIPT = `const waitForPaint = (condition) => new Promise((resolve) => {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => (port1.close(), resolve(true));
  const requestPaint = () => requestAnimationFrame(() => port2.postMessage(null));
  if (!condition) return requestPaint();
  const observer = new MutationObserver(() => condition() && (observer.disconnect(), requestPaint()));
  observer.observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true });
  AbortSignal.timeout(${TIMEOUT_MS}).onabort = () => resolve(false);
});`;

/**
 * Returns a page script that changes the end of `control`'s text as typing does, so that it becomes `value`.
 * Assigning `control.value` would repaint the whole window, which a keystroke does not.
 */
const formatEditScript = (value: string) => `const value = ${JSON.stringify(value)}, previous = control.value;
  let offset = 0;
  while (offset < value.length && value[offset] === previous[offset]) offset++;
  control.setSelectionRange(offset, previous.length);
  if (value !== previous) document.execCommand(offset < value.length ? "insertText" : "delete", false, value.slice(offset))`;

/**
 * Page script that resolves once the page has not changed for 150 ms, less than a reaction time, so that a
 * measurement does not include the remaining work of the previous step.
 */
const SETTLE_SCRIPT = `return new Promise((resolve) => {
  const finish = () => (observer.disconnect(), resolve());
  let timer = setTimeout(finish, 150);
  const observer = new MutationObserver(() => (clearTimeout(timer), (timer = setTimeout(finish, 150))));
  observer.observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true });
});`;

export const buildTextCondition = (text: string, selector = "body") =>
  `document.querySelector("${selector}")?.textContent.includes(${JSON.stringify(text)})`;

/** Each method resolves to a duration in milliseconds. `condition` is a page expression; see `waitForPaint`. */
export function createInteractionTimer(app: AppDriver) {
  async function measureAction(name: string | RegExp, actionScript: string, condition?: string) {
    await app.executeScript(SETTLE_SCRIPT);
    // Retry, because the element reference may become stale between lookup and use.
    const duration = await waitUntil(async () =>
      app.executeScript<number | null>(
        `${PAINT_OBSERVER_SCRIPT} const [control] = arguments, start = performance.now();
        const done = waitForPaint(${condition ? `() => ${condition}` : ""}); ${actionScript};
        return done.then((isPainted) => (isPainted ? performance.now() - start : null));`,
        await app.findControl(name),
      ),
    );
    if (duration !== null) return duration;
    assert.fail(`Timed out after ${TIMEOUT_MS} ms on control ${name}, waiting for ${condition}`);
  }
  const formatDispatch = (type: string, name: string, options: object = {}) =>
    `control.dispatchEvent(new ${type}("${name}", ${JSON.stringify({ bubbles: true, ...options })}))`;
  return {
    /** Changes the colour of the control `name`, or of the whole page: the floor of any interaction. */
    repaint: (name: string, area: "control" | "document.body", index: number) =>
      measureAction(name, `${area}.style.backgroundColor = "${index % 2 ? "" : "gray"}"`),
    click: (name: string | RegExp, condition: string) => measureAction(name, "control.click()", condition),
    type: async (name: string, value: string, condition?: string) => {
      await app.focusControl(name);
      return measureAction(name, formatEditScript(value), condition);
    },
    press: (
      name: string | RegExp,
      key: { key: string; code: string; ctrlKey?: boolean },
      condition: string,
    ) => measureAction(name, formatDispatch("KeyboardEvent", "keydown", key), condition),
  };
}

export async function collectSamples<T>(count: number, measureSample: (index: number) => Promise<T>) {
  const samples = [];
  for (let index = 0; index < count; index++) samples.push(await measureSample(index));
  return samples;
}

/** Runs `measureRound` `ROUND_COUNT` times and returns the median duration of each step. */
export async function measureMedians(measureRound: (index: number) => Promise<Record<string, number>>) {
  const rounds = await collectSamples(ROUND_COUNT, measureRound);
  const steps = Object.keys(rounds[0] ?? {});
  return Object.fromEntries(steps.map((step) => [step, computeMedian(rounds.map((it) => it[step] ?? NaN))]));
}
