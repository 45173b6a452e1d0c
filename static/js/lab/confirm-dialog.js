// A dialog that asks for a name, or for a yes.

import { byId } from "./dom.js";
import { attempt } from "./lab-requests.js";

const dialog = byId("question", HTMLDialogElement);
const answer = byId("answer", HTMLInputElement);

/**
 * It stays open while `act` is refused.
 * @param {{ title: string, button: string, text?: string, name?: string }} question
 * @param {(name: string) => Promise<unknown>} act
 */
export function ask({ title, button, text = "", name }, act) {
  byId("question-title").textContent = title;
  Object.assign(byId("question-text"), { textContent: text, hidden: !text });
  byId("accept").textContent = button;
  byId("question-problem").hidden = true;
  Object.assign(answer, { value: name ?? "", hidden: name === undefined });
  answer.disabled = name === undefined;
  dialog.onsubmit = async (event) => {
    event.preventDefault();
    if (await attempt(byId("question-problem"), () => act(answer.value.trim()))) dialog.close();
  };
  dialog.showModal();
  answer.select();
}

byId("decline").addEventListener("click", () => dialog.close());
