// This panel runs the shortcuts that the panels have added, and lists them in a dialog.

/** @import { Panel } from "../context.js" */

import { byId, html } from "../../shared/dom.js";

/** @type {Panel} */
export function mountKeyboardShortcuts({ store, addShortcuts }) {
  const showList = () => byId("keys", HTMLDialogElement).showModal();
  byId("show-keys").addEventListener("click", showList);
  addShortcuts({ key: "?", label: "?", does: "This list", run: showList });

  addEventListener("pointerdown", () => store.set({ usesKeyboard: false }), { capture: true });
  addEventListener("keydown", (event) => {
    if (event.key === "Tab") store.set({ usesKeyboard: true });
    const { shortcuts, usesKeyboard } = store.state;
    const control =
      event.ctrlKey || event.metaKey ? `Control+${event.shiftKey ? "Shift+" : ""}` : "";
    const pressed = (control + event.key).toLowerCase();
    const shortcut = shortcuts.find(({ key }) => key.toLowerCase() === pressed);
    const isBusy = document.querySelector("dialog[open]");
    if (!shortcut || isBusy || event.altKey) return;
    // A control keeps its own keys, unless it has the focus only because it was clicked.
    const owners = [control ? "[data-typing], [type=text]" : "[type=number], [type=text]"];
    if (usesKeyboard && !control) {
      owners.push("select");
      if (event.key.startsWith("Arrow")) owners.push("input");
      if (event.key === " ") owners.push("button, [role=button], input:not([type=range])");
    }
    if (/** @type {Element} */ (event.target).matches(owners.join())) return;
    event.preventDefault();
    shortcut.run();
  });

  store.watch(["shortcuts"], ({ shortcuts }) => {
    const items = shortcuts.flatMap(({ label, does }) => [
      html("dt", {}, label),
      html("dd", {}, does),
    ]);
    byId("key-list").replaceChildren(...items);
  });
}
