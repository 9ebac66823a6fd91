import type { CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { sendRequest } from "../../api/client";

const LOOKBEHIND_LENGTH = 4000;

/** Returns completions: variables after `$`, and field names at the start of a key. */
export async function getCompletions(context: CompletionContext): Promise<CompletionResult | null> {
  const { state, pos } = context;
  const skipClosingCharacter = (character: string) =>
    state.sliceDoc(pos, pos + 1) === character ? pos + 1 : pos;

  const variable = context.matchBefore(/\$(\{[\w:/]*)?/);
  if (variable)
    return {
      from: variable.from,
      ...buildOptions((await sendRequest("getCompletions")).variables, skipClosingCharacter("}") - pos),
    };

  const before = state.sliceDoc(Math.max(0, pos - LOOKBEHIND_LENGTH), pos);
  const key = /[{,]\s*(?:\/\/.*\s*)?("?)(\w*)$/.exec(before);
  const [, quote = "", word = ""] = key ?? [];
  if (!key || !(quote || word || context.explicit)) return null;
  const enclosing = /"([^"]*)"\s*:\s*([{[])(?:[^{}[\]]|\$\{[^}]*\})*$/.exec(before);
  if (enclosing && (enclosing[2] === "[" || /^(env|headers|\w*[mM]cpServers)$/.test(enclosing[1] ?? "")))
    return null;

  const { fields, authFields } = await sendRequest("getCompletions");
  const names = (enclosing?.[1] === "auth" ? authFields : fields).map(({ label, detail }) => ({
    label,
    detail,
    insert: `${quote ? "" : '"'}${label}": `,
  }));
  return { from: pos - word.length, ...buildOptions(names, quote ? skipClosingCharacter('"') - pos : 0) };
}

/** Builds options that also replace `extraLength` auto-inserted closing characters after the caret. */
function buildOptions(
  items: { label: string; detail: string; insert?: string }[],
  extraLength: number,
): Pick<CompletionResult, "options"> {
  return {
    options: items.map(({ label, detail, insert = label }) => ({
      label,
      detail,
      apply: (view, _, from, to) =>
        view.dispatch({
          changes: { from, to: to + extraLength, insert },
          selection: { anchor: from + insert.length },
          userEvent: "input.complete",
        }),
    })),
  };
}
