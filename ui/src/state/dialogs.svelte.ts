import type { Component } from "svelte";

export type DialogProps<Result> = { closeDialog: (result: Result | null) => void };
type OpenDialog = { component: Component<Record<string, unknown>>; props: DialogProps<never> };

/** The stack of open dialogs. Dialog components are loaded lazily. */
class DialogStore {
  stack = $state.raw<OpenDialog[]>([]);

  /** Resolves to the dialog's result, or to `null` if it is dismissed or already open. */
  async openDialog<Result, Props extends object>(
    module: Promise<{ default: Component<Props & DialogProps<Result>> }>,
    props: Props,
  ): Promise<Result | null> {
    const component = (await module).default as unknown as OpenDialog["component"];
    if (this.stack.some((other) => other.component === component)) return null;
    return new Promise((resolve) => {
      const closeDialog = (value: Result | null) => {
        this.stack = this.stack.filter((other) => other !== dialog);
        resolve(value);
      };
      const dialog: OpenDialog = { component, props: { ...props, closeDialog } };
      this.stack = [...this.stack, dialog];
    });
  }

  dismissAll() {
    for (const dialog of this.stack) dialog.props.closeDialog(null);
  }
}

export const dialogs = new DialogStore();
