import type { Checklist } from "../../bindings/Checklist";
import type { SetupStepKind } from "../../bindings/SetupStepKind";
import { formatCount } from "../../utils/labels";

/** Summarizes the open items, such as "2 values to enter, 1 program to install". */
export function formatOpenItems({ inputs, steps }: Checklist) {
  const countSteps = (...kinds: SetupStepKind[]) => steps.filter(({ kind }) => kinds.includes(kind)).length;
  const parts: [number, string, string][] = [
    [countSteps("unreadable"), "check", "failed"],
    [countSteps("program"), "program", "to install"],
    [inputs.length, "value", "to enter"],
    [countSteps("launcher", "problem"), "problem", "to fix"],
    [countSteps("approval", "sign-in"), "step", "in Cursor"],
  ];
  return parts
    .filter(([count]) => count > 0)
    .map(([count, noun, suffix]) => `${formatCount(count, noun)} ${suffix}`)
    .join(", ");
}
