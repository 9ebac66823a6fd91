import type { SetupAnswer } from "../../bindings/SetupAnswer";
import type { SetupId } from "../../bindings/SetupId";
import type { SetupInput } from "../../bindings/SetupInput";

/** `storedId` is `null` while the user types a value, and empty until a stored secret is selected. */
export type InputState = { value: string; storedId: string | null };

/** The unsaved input of the checklist. It outlives the view, so that a visit to another view loses nothing. */
class AnswerStore {
  #states = $state<Record<SetupId, InputState>>({});

  getState(input: SetupInput): InputState {
    return this.#states[input.id] ?? { value: input.default ?? "", storedId: null };
  }

  updateState(input: SetupInput, update: Partial<InputState>) {
    this.#states[input.id] = { ...this.getState(input), ...update };
  }

  listAnswers(inputs: SetupInput[]) {
    return inputs.flatMap((input): SetupAnswer[] => {
      const { value, storedId } = this.getState(input);
      if (storedId !== null) return storedId ? [{ kind: "stored", id: input.id, secret: storedId }] : [];
      return value.trim() ? [{ kind: "value", id: input.id, value }] : [];
    });
  }

  clear() {
    this.#states = {};
  }
}

export const answers = new AnswerStore();
