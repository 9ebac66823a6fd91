import type { Overview } from "../bindings/Overview";
import type { Scope } from "../bindings/Scope";
import type { SecretLocation } from "../bindings/SecretLocation";

export const isMac = navigator.userAgent.includes("Mac");

/** Formats `keys`, such as "Ctrl K", for this platform. "Control" is the key that Cmd does not replace. */
export const formatKeys = (keys: string) =>
  (isMac ? keys.replace("Ctrl ", "⌘").replace("Alt ", "⌥") : keys).replace("Control", "Ctrl");

export const formatShortcut = (key: string) => formatKeys(`Ctrl ${key}`);

export const capitalizeWord = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);

export const formatCount = (number: number, noun: string) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** Returns the name of the only element of `servers`, or else their count. */
export const formatServerNames = (servers: { name: string }[]) =>
  (servers.length === 1 && servers[0]?.name) || formatCount(servers.length, "server");

export const formatFilePaths = ({ files, allProjects }: Overview) =>
  allProjects
    ? `the global file and ${allProjects.path === null ? "all projects" : `the projects of ${allProjects.name}`}`
    : files.map(({ path }) => path).join(" and ");

export const severities = ["error", "warning", "hint"] as const;

export const scopeNames: Record<Scope, string> = { global: "Global", project: "Project" };

export const locationNames: Record<SecretLocation, string> = {
  plaintext: "In plain text",
  keychain: "In the keychain",
  env: "Environment variable",
  "env-file": "In an env file",
  command: "From a command",
  "one-password": "In 1Password",
};
