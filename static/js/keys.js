// Keyboard shortcuts, and the list of them.

import { byId, html } from "./dom.js";

/** @typedef {{key: string, label: string, does: string, run: () => void}} Shortcut */

const dialog = byId("keys", HTMLDialogElement);

/** @param {Shortcut[]} shortcuts */
export function setUpKeys(shortcuts) {
  const all = [...shortcuts, { key: "?", label: "?", does: "This list", run: showKeys }];
  byId("key-list").append(
    ...all.flatMap(({ label, does }) => [html("dt", {}, label), html("dd", {}, does)]),
  );
  byId("show-keys").addEventListener("click", showKeys);

  let usingPointer = true;
  addEventListener("pointerdown", () => (usingPointer = true), { capture: true });
  addEventListener("keydown", (event) => {
    if (event.key === "Tab") usingPointer = false;
    const shortcut = all.find(({ key }) => key.toLowerCase() === event.key.toLowerCase());
    if (!shortcut || dialog.open || event.ctrlKey || event.metaKey || event.altKey) return;
    // A control keeps its own keys, unless it has the focus only because it was clicked.
    const target = /** @type {Element} */ (event.target);
    const owners = usingPointer ? "[type=number]" : "select, input";
    if (
      target.matches(owners) ||
      (!usingPointer && event.key === " " && target.matches("button"))
    ) {
      return;
    }
    event.preventDefault();
    shortcut.run();
  });
}

function showKeys() {
  dialog.showModal();
}
