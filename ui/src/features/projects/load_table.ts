import { createModuleLoader } from "../../utils/lazy_module";

export const loadServerTable = createModuleLoader(() => import("./ServerTableView.svelte"));
