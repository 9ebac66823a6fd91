import assert from "node:assert/strict";
import axe from "axe-core";
import { sendRequest, startSession } from "./driver.ts";
import { waitUntil } from "./wait.ts";
import type { TestHome } from "./test_home.ts";

const KEYS: Record<string, string> = {
  Ctrl: "\uE009",
  Shift: "\uE008",
  Alt: "\uE00A",
  Enter: "\uE007",
  Tab: "\uE004",
  Escape: "\uE00C",
  Backspace: "\uE003",
  Delete: "\uE017",
  Home: "\uE011",
  End: "\uE010",
  Left: "\uE012",
  Up: "\uE013",
  Right: "\uE014",
  Down: "\uE015",
  F1: "\uE031",
  F2: "\uE032",
  F10: "\uE03A",
};

/** Page script: finds a visible, enabled control by accessible name, within the topmost dialog or menu. */
const FIND_CONTROL_SCRIPT = `
  const [source, flags] = arguments;
  const within = [...document.querySelectorAll("dialog[open], [role=menu]")].at(-1) ?? document;
  const getName = (control) => (control.getAttribute("aria-label") ?? (control.labels?.[0] ?? control).innerText).replace(/\\s+/g, " ").trim();
  const controls = [...within.querySelectorAll("button, input, select, summary, textarea, [role=textbox]")].filter((control) => !control.disabled && control.getClientRects().length);
  return controls.find((control) => new RegExp(source, flags).test(getName(control))) ?? controls.map(getName);`;

/**
 * Page script. WebDriver clicks at coordinates, so a layout shift can make it miss. Such a click is
 * cancelled so that it can be retried. Timers of 5 s or more are disabled, so that toasts do not expire.
 */
const STABILIZE_PAGE_SCRIPT = `
  addEventListener("click", (event) => {
    if (!window.clickTarget) return;
    if (clickTarget.contains(event.target)) return (window.clickTarget = null);
    event.preventDefault();
    event.stopImmediatePropagation();
  }, true);
  const setTimer = setTimeout;
  window.setTimeout = (callback, delay, ...rest) => (delay >= 5000 ? 0 : setTimer(callback, delay, ...rest));`;

const MAX_TAB_PRESSES = 40;
const DOCUMENT_POSITION_PRECEDING = 2;

type TextPattern = string | RegExp;
type ElementReference = Record<string, string>;

/** A WebDriver client for the application window. Methods wait for controls by accessible name. */
export class AppDriver {
  readonly #session: string;

  private constructor(session: string) {
    this.#session = session;
  }

  static async startApp(home: TestHome, args: string[]) {
    const app = new AppDriver(await startSession(home, args));
    await app.findControl("Add server");
    await app.executeScript(STABILIZE_PAGE_SCRIPT);
    return app;
  }

  findControl(name: TextPattern) {
    const pattern = typeof name === "string" ? new RegExp(`^${RegExp.escape(name)}$`) : name;
    return waitUntil(async () => {
      const found = await this.executeScript<ElementReference | string[]>(
        FIND_CONTROL_SCRIPT,
        pattern.source,
        pattern.flags,
      );
      if (Array.isArray(found))
        assert.fail(`Control ${name} not found. Available controls: ${found.join(" | ")}`);
      return found;
    });
  }

  /** Clicks the controls in `names` in order. */
  async clickControls(...names: TextPattern[]) {
    for (const name of names) {
      await waitUntil(async () => {
        const control = await this.findControl(name);
        await this.executeScript("window.clickTarget = arguments[0]", control);
        const clickError = await sendRequest(
          `${this.#session}/element/${Object.values(control)[0]}/click`,
          {},
        ).catch(String);
        const wasClicked = await this.executeScript(
          "const hit = !clickTarget; clickTarget = null; return hit",
        );
        assert.ok(wasClicked, `Control ${name} did not receive the click event: ${clickError}`);
      });
    }
  }

  /** Replaces the field's value with `text` using key events. */
  async fillField(name: TextPattern, text: string) {
    await this.focusControl(name);
    await this.pressKeys("Ctrl+a");
    await (text ? this.typeText(text) : this.pressKeys("Backspace"));
  }

  async focusControl(name: TextPattern) {
    const focus = "arguments[0].focus(); return document.activeElement === arguments[0]";
    await waitUntil(async () =>
      assert.ok(await this.executeScript(focus, await this.findControl(name)), `Cannot focus ${name}`),
    );
  }

  async waitForFocus(name: TextPattern) {
    await waitUntil(async () =>
      assert.ok(
        await this.#isFocused(await this.findControl(name)),
        `Expected control ${name} to have focus`,
      ),
    );
  }

  /** Presses Tab or Shift+Tab until the control `name` has focus. */
  async tabToControl(name: TextPattern) {
    const positionScript = "return document.activeElement.compareDocumentPosition(arguments[0])";
    for (let presses = 0; presses < MAX_TAB_PRESSES; presses++) {
      const position = await waitUntil(async () =>
        this.executeScript<number>(positionScript, await this.findControl(name)),
      );
      if (position === 0) return;
      await this.pressKeys(position & DOCUMENT_POSITION_PRECEDING ? "Shift+Tab" : "Tab");
    }
    assert.fail(`Control ${name} was not focused after ${MAX_TAB_PRESSES} Tab presses`);
  }

  /** Like `clickControls`, but reaches each control with Tab, or with Down in a menu, and presses Enter. */
  async activateControls(...names: TextPattern[]) {
    for (const name of names) {
      const control = await this.findControl(name);
      if (await this.executeScript("return arguments[0].role === 'menuitem'", control))
        await waitUntil(async () => {
          if (await this.#isFocused(await this.findControl(name))) return;
          await this.pressKeys("Down");
          assert.fail(`Down does not reach ${name}`);
        });
      else await this.tabToControl(name);
      await this.pressKeys("Enter");
    }
  }

  /** Copies `text` to the system clipboard. */
  async copyToClipboard(text: string) {
    await this.executeScript(
      `const field = document.body.appendChild(document.createElement("textarea"));
      [field.id, field.value] = ["copying", arguments[0]];
      field.focus();
      field.select();`,
      text,
    );
    await this.pressKeys("Ctrl+c");
    await this.executeScript(`document.getElementById("copying").remove()`);
  }

  async typeText(text: string) {
    await this.#sendKeys([...text].map((key) => [key]));
  }

  /** Presses each of `chords`, such as "Ctrl+s". */
  async pressKeys(...chords: string[]) {
    await this.#sendKeys(chords.map((chord) => chord.split("+").map((key) => KEYS[key] ?? key)));
  }

  /** Clicks the control `name` with the mouse `button`, while the `modifier` key is held. */
  async clickWithPointer(name: TextPattern, { button = 0, modifier = "" }) {
    const sendActions = (type: string, id: string, actions: object[]) =>
      sendRequest(`${this.#session}/actions`, { actions: [{ type, id, actions }] });
    const [origin, value] = [await this.findControl(name), KEYS[modifier]];
    if (value) await sendActions("key", "keyboard", [{ type: "keyDown", value }]);
    await sendActions("pointer", "mouse", [
      { type: "pointerMove", origin, x: 0, y: 0 },
      { type: "pointerDown", button },
      { type: "pointerUp", button },
    ]);
    if (value) await sendActions("key", "keyboard", [{ type: "keyUp", value }]);
  }

  async dragControl(name: TextPattern, offsetY: number) {
    const actions = [
      { type: "pointerMove", origin: await this.findControl(name), x: 0, y: 0 },
      { type: "pointerDown", button: 0 },
      { type: "pointerMove", origin: "pointer", x: 0, y: offsetY },
      { type: "pointerUp", button: 0 },
    ];
    await sendRequest(`${this.#session}/actions`, { actions: [{ type: "pointer", id: "mouse", actions }] });
  }

  /** Moves the JSON editor's caret to the end of `text`. */
  async moveCaretAfter(text: string) {
    await waitUntil(() =>
      this.executeScript(
        `const editor = document.querySelector(".cm-content");
        const line = [...editor.children].find((line) => line.textContent.includes(arguments[0]));
        let left = line.textContent.indexOf(arguments[0]) + arguments[0].length;
        const nodes = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
        while (nodes.nextNode().length < left) left -= nodes.currentNode.length;
        editor.focus();
        getSelection().collapse(nodes.currentNode, left);
        document.dispatchEvent(new Event("selectionchange"));`,
        text,
      ),
    );
  }

  /** Clicks the completion `label`, because the completion list ignores Enter briefly after opening. */
  async acceptCompletion(label: string) {
    const selectScript = `const list = document.querySelector(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled)");
      const option = [...list.querySelectorAll(".cm-completionLabel")].find((it) => it.textContent === arguments[0]);
      option.dispatchEvent(new MouseEvent("mousedown", { bubbles: true }));`;
    await waitUntil(async () => {
      await this.executeScript(selectScript, label);
      assert.ok((await this.getText(".cm-content")).includes(label));
    });
  }

  async getValue(name: TextPattern) {
    return waitUntil(async () =>
      this.executeScript<string>("return arguments[0].value", await this.findControl(name)),
    );
  }

  async waitForValue(name: TextPattern, value: string) {
    await waitUntil(async () => assert.equal(await this.getValue(name), value));
  }

  /** Waits until `selector` contains `text`, and resolves to the element's full text. */
  waitForText(text: TextPattern, selector = "body") {
    return waitUntil(async () => {
      const actualText = await this.getText(selector);
      assert.ok(
        typeof text === "string" ? actualText.includes(text) : text.test(actualText),
        `Expected ${text} in ${selector}, found: ${actualText}`,
      );
      return actualText;
    });
  }

  /** Waits for `text` in a dialog, ignoring matches outside the dialog. */
  waitForDialogText(text: TextPattern) {
    return this.waitForText(text, "dialog");
  }

  async waitForTextAbsent(text: string) {
    await waitUntil(async () =>
      assert.ok(!(await this.getText()).includes(text), `Expected the page not to contain "${text}"`),
    );
  }

  /** Returns the text of the last element that matches `selector`. */
  getText(selector = "body") {
    return this.executeScript<string>(
      "return [...document.querySelectorAll(arguments[0])].at(-1)?.innerText.replace(/\\s+/g, ' ') ?? ''",
      selector,
    );
  }

  /** Returns the page's HTML and all field values, including hidden ones. */
  getPageSource() {
    return this.executeScript<string>(
      "return document.body.outerHTML + [...document.querySelectorAll('input, textarea')].map((field) => field.value)",
    );
  }

  async assertAccessible() {
    if (!(await this.executeScript("return 'axe' in window"))) await this.executeScript(axe.source);
    const violations = await this.executeScript<string[]>(
      `return axe.run().then(({ violations }) => violations.flatMap(({ id, nodes }) => nodes.map((node) => [id, node.html, node.failureSummary].join(": "))))`,
    );
    assert.deepEqual(violations, []);
  }

  executeScript<T>(script: string, ...args: unknown[]) {
    return sendRequest<T>(`${this.#session}/execute/sync`, { script, args });
  }

  #isFocused(control: ElementReference) {
    return this.executeScript<boolean>("return document.activeElement === arguments[0]", control);
  }

  async #sendKeys(chords: string[][]) {
    const actions = chords.flatMap((keys) => [
      ...keys.map((value) => ({ type: "keyDown", value })),
      ...keys.toReversed().map((value) => ({ type: "keyUp", value })),
    ]);
    await sendRequest(`${this.#session}/actions`, { actions: [{ type: "key", id: "keyboard", actions }] });
  }
}
