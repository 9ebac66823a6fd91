/**
 * Returns a function that imports a module with `importModule`, and returns it synchronously once it is loaded.
 * Given a promise, `{#await}` first renders nothing, which can cost a layout and a blank frame.
 */
export function createModuleLoader<Module>(importModule: () => Promise<Module>) {
  let loadedModule: Module | undefined;
  return () => loadedModule ?? importModule().then((module) => (loadedModule = module));
}
