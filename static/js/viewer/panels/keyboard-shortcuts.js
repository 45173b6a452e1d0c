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

  const { dataset } = document.body;
  addEventListener("pointerdown", () => (dataset.input = "pointer"), { capture: true });
  addEventListener("keydown", (event) => {
    if (event.key === "Tab") dataset.input = "keyboard";
    const shortcut = all.find(({ key }) => key.toLowerCase() === event.key.toLowerCase());
    const isBusy = document.querySelector("dialog[open]");
    if (!shortcut || isBusy || event.ctrlKey || event.metaKey || event.altKey) return;
    // A control keeps its own keys, unless it has the focus only because it was clicked.
    const owners = ["[type=number], [type=text]"];
    if (dataset.input === "keyboard") {
      owners.push("select");
      if (event.key.startsWith("Arrow")) owners.push("input");
      if (event.key === " ") owners.push("button, [role=button], input:not([type=range])");
    }
    if (/** @type {Element} */ (event.target).matches(owners.join())) return;
    event.preventDefault();
    shortcut.run();
  });
}

function showKeys() {
  dialog.showModal();
}
