// The dialog asks for a name, or for a yes.

/** @import { Removal } from "../shared/http-routes.js" */

import { byId, showMessage } from "../shared/dom.js";
import { failureOf } from "../shared/http.js";
import { onSubmitOnce } from "./submit-once.js";

/**
 * The dialog stays open while `act` is refused. An `obstacle` says why it cannot even be tried.
 * @param {{ title: string, button: string, text?: string, name?: string, obstacle?: string }} question
 * @param {(name: string) => Promise<unknown>} act
 */
export function confirmThen({ title, button, text = "", name, obstacle = "" }, act) {
  const dialog = byId("question", HTMLDialogElement);
  const answer = byId("answer", HTMLInputElement);
  byId("decline").onclick = () => dialog.close();
  byId("question-title").textContent = title;
  showMessage(byId("question-text"), text);
  Object.assign(byId("accept"), { textContent: button, disabled: Boolean(obstacle) });
  showMessage(byId("question-problem"), obstacle);
  Object.assign(answer, { value: name ?? "", hidden: name === undefined });
  answer.disabled = name === undefined;
  onSubmitOnce(byId("question-form", HTMLFormElement), async () => {
    const failure = await failureOf(act(answer.value.trim()));
    showMessage(byId("question-problem"), failure);
    if (!failure) dialog.close();
  });
  dialog.showModal();
  answer.select();
}

/**
 * The server says what would be lost, as the page's own list may be out of date.
 * @param {{ title: string, button: string }} question
 * @param {Promise<Removal>} asking
 * @param {(id: string) => Promise<unknown>} remove It is given the id of what was shown.
 */
export async function confirmRemoval(question, asking, remove) {
  const { id, ...words } = await asking.catch(({ message }) => ({ id: "", obstacle: message }));
  confirmThen({ ...question, ...words }, () => remove(id));
}
