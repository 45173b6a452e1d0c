// A form is sent once, however often its button is pressed.

import { singlePress } from "../shared/single-press.js";

/**
 * @param {HTMLFormElement} form
 * @param {() => Promise<unknown>} send
 */
export function onSubmitOnce(form, send) {
  form.onsubmit = singlePress(send);
  // Only the click can tell that it is the second of two, as the first may be answered by then.
  const button = form.querySelector("button.primary");
  if (button instanceof HTMLElement) button.onclick = singlePress(() => form.requestSubmit());
}
