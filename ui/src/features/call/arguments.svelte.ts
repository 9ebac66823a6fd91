import { SvelteMap } from "svelte/reactivity";
import { isJsonObject, type JsonObject, type SchemaField } from "./schema_fields";

type ParseResult = { value: unknown } | { error: string };

const UNSAFE_NUMBER_ERROR = "This number is too large for the fields. Use Raw JSON to send it exactly.";

const isUnsafeNumber = (value: unknown) =>
  typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;

/** The arguments of a call. The form and the JSON view both edit `json`. */
export class ToolArguments {
  json = $state("{}");
  /** The text that was typed into each field, which may not be valid yet. */
  #inputs = new SvelteMap<string, string>();
  #parsed = $derived(parseJson(this.json));

  /** The server applies the defaults of optional fields itself. */
  constructor(fields: SchemaField[]) {
    const prefilled = fields.filter((field) => field.required && field.defaultValue !== undefined);
    this.json = formatJson(Object.fromEntries(prefilled.map((field) => [field.name, field.defaultValue])));
  }

  /** The reason why the form cannot show `json`, if any. */
  get jsonError() {
    if ("error" in this.#parsed) return this.#parsed.error;
    return isJsonObject(this.#parsed.value) ? null : "The arguments must be a JSON object.";
  }

  get #values(): JsonObject {
    return "value" in this.#parsed && isJsonObject(this.#parsed.value) ? this.#parsed.value : {};
  }

  setJson(json: string) {
    this.json = json;
    this.#inputs.clear();
  }

  getText(field: SchemaField) {
    const value = Object.hasOwn(this.#values, field.name) ? this.#values[field.name] : undefined;
    return this.#inputs.get(field.name) ?? formatFieldValue(field, value);
  }

  getError(field: SchemaField) {
    const result = parseFieldText(field, this.#inputs.get(field.name) ?? "");
    return "error" in result ? result.error : null;
  }

  /** An empty `text` omits the argument. */
  setText(field: SchemaField, text: string) {
    this.#inputs.set(field.name, text);
    const result = parseFieldText(field, text);
    if ("value" in result) this.json = formatJson({ ...this.#values, [field.name]: result.value });
  }
}

export const formatJson = (value: unknown) => JSON.stringify(value, null, 2);

export function formatFieldValue({ kind }: SchemaField, value: unknown): string {
  if (value === undefined) return "";
  if (kind === "text" && typeof value === "string") return value;
  if (kind === "lines" && Array.isArray(value))
    return value.map((item) => (typeof item === "string" ? item : JSON.stringify(item))).join("\n");
  return kind === "json" ? formatJson(value) : JSON.stringify(value);
}

function parseFieldText({ kind, hasNumberItems }: SchemaField, text: string): ParseResult {
  if (kind === "text") return { value: text || undefined };
  if (!text.trim()) return { value: undefined };
  if (kind === "json" || kind === "choice") return parseJson(text);
  const lines = kind === "lines" ? text.split("\n").filter((line) => line.trim()) : [text];
  if (kind === "lines" && !hasNumberItems) return { value: lines };
  const numbers = lines.map(Number);
  if (numbers.some(Number.isNaN)) return { error: "Expected a number." };
  if (numbers.some(isUnsafeNumber)) return { error: UNSAFE_NUMBER_ERROR };
  return { value: kind === "lines" ? numbers : numbers[0] };
}

function parseJson(text: string): ParseResult {
  try {
    let hasUnsafeNumber = false;
    const value: unknown = JSON.parse(text, (_key, member: unknown) => {
      hasUnsafeNumber ||= isUnsafeNumber(member);
      return member;
    });
    return hasUnsafeNumber ? { error: UNSAFE_NUMBER_ERROR } : { value };
  } catch {
    return { error: "This is not valid JSON." };
  }
}
