import { toErrorView } from "../api/errors";
import type { SuggestedAction } from "../bindings/SuggestedAction";

export type ToastMessage = {
  title: string;
  help?: string | null;
  action?: SuggestedAction | null;
  failed?: boolean;
  undo?: () => unknown;
};

/** The current toast. At most one is displayed. */
class ToastStore {
  current = $state.raw<ToastMessage | null>(null);

  show(toast: ToastMessage) {
    this.current = toast;
  }

  showError(error: unknown) {
    const { message, help, action } = toErrorView(error);
    this.current = { title: message, help, action, failed: true };
  }

  dismiss() {
    this.current = null;
  }
}

export const toasts = new ToastStore();
