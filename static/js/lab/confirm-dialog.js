// The dialog asks for a name, or for a yes.

import { byId, showMessage } from "../shared/dom.js";
import { failureOf } from "../shared/http.js";

/**
 * The dialog stays open while `act` is refused.
 * @param {{ title: string, button: string, text?: string, name?: string }} question
 * @param {(name: string) => Promise<unknown>} act
 */
export function confirmThen({ title, button, text = "", name }, act) {
  const dialog = byId("question", HTMLDialogElement);
  const answer = byId("answer", HTMLInputElement);
  byId("decline").onclick = () => dialog.close();
  byId("question-title").textContent = title;
  showMessage(byId("question-text"), text);
  byId("accept").textContent = button;
  byId("question-problem").hidden = true;
  Object.assign(answer, { value: name ?? "", hidden: name === undefined });
  answer.disabled = name === undefined;
  dialog.onsubmit = async (event) => {
    event.preventDefault();
    const failure = await failureOf(act(answer.value.trim()));
    showMessage(byId("question-problem"), failure);
    if (!failure) dialog.close();
  };
  dialog.showModal();
  answer.select();
}
