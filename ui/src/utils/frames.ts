/** Calls `callback` after the next frame is painted. Returns a function that cancels the call. */
export function runAfterPaint(callback: () => unknown) {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const frame = requestAnimationFrame(() => (timer = setTimeout(callback)));
  return () => {
    cancelAnimationFrame(frame);
    clearTimeout(timer);
  };
}
