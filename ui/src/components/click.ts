/**
 * Returns a click handler that ignores the second click of a double click, which would act on whatever the
 * first click put under the pointer.
 */
export const ignoreRepeatedClick = (run: () => unknown) => (event: MouseEvent) => {
  if (event.detail <= 1) void run();
};
