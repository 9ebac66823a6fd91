import type { ServerForm } from "../../../bindings/ServerForm";
import type { Pointer } from "../../../bindings/Pointer";

export const joinPointer = (parent: Pointer, key: string | number): Pointer =>
  `${parent}/${`${key}`.replaceAll("~", "~0").replaceAll("/", "~1")}`;

/** Returns the JSON pointers that have a form control. Other findings are listed outside the fields. */
export function getFieldPointers(form: ServerForm) {
  const listPointers = (parent: Pointer, keys: (string | number)[]) => [
    parent,
    ...keys.map((key) => joinPointer(parent, key)),
  ];
  const getKeys = (pairs: ServerForm["env"]) => pairs.map(({ key }) => key);
  const transportPointers = form.remote
    ? [
        "/url",
        ...listPointers("/headers", getKeys(form.headers)),
        ...(usesAuth(form)
          ? [
              "/auth/CLIENT_ID",
              "/auth/CLIENT_SECRET",
              ...listPointers("/auth/scopes", [...form.scopes.keys()]),
            ]
          : []),
      ]
    : [
        "/command",
        "/envFile",
        ...listPointers("/args", [...form.args.keys()]),
        ...listPointers("/env", getKeys(form.env)),
      ];
  return new Set([...transportPointers, ...getKeys(form.other).map((key) => joinPointer("", key))]);
}

export const usesAuth = (form: ServerForm) =>
  form.clientId !== "" || form.clientSecret !== "" || form.scopes.length > 0;
