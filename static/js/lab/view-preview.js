// What the model would see, redrawn as its form changes.

/** @import { Preview } from "./messages.js" */

import { html } from "./dom.js";
import { orderIn } from "./lab-forms.js";
import { request } from "./lab-requests.js";

const PAUSE_MS = 120;
const SCREEN_ROWS = 210;
const OF_THE_VIEW = ["view", "threshold", "threshold_level"];

/** @param {HTMLFormElement} form */
export function keepPreview(form) {
  const place = form.querySelector("div.preview");
  if (!(place instanceof HTMLElement)) return;
  let [timer, asked] = [0, ""];

  const update = async () => {
    const { verb, source } = orderIn(form);
    const typed = new FormData(form);
    const keys = [...OF_THE_VIEW, "preset", "start"].filter((key) => typed.get(key));
    const settings = Object.fromEntries(keys.map((key) => [key, typed.get(key)]));
    const question = JSON.stringify([source, settings]);
    if (form.hidden || question === asked) return;
    asked = question;
    /** @type {Preview | null | Error} */
    const answer = source
      ? await request("POST", "/api/preview", { verb, source, settings }).catch((error) => error)
      : null;
    if (question !== asked) return;
    place.hidden = !answer;
    for (const key of OF_THE_VIEW) form[key].parentElement.hidden = !answer;
    if (answer instanceof Error) place.replaceChildren(answer.message);
    else if (answer) show(place, answer);
  };

  for (const key of OF_THE_VIEW) form[key].parentElement.hidden = true;
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(update, PAUSE_MS);
  });
}

/**
 * @param {HTMLElement} place
 * @param {Preview} preview
 */
function show(place, { view, screen, rows, size, follows, planes }) {
  /**
   * @param {string} src
   * @param {string} caption
   */
  const figure = (src, caption, className = "") =>
    html(
      "figure",
      { className },
      html("span", {}, html("img", { src, alt: "" })),
      html("figcaption", {}, caption),
    );
  place.style.setProperty("--top", `${(100 * rows[0]) / SCREEN_ROWS}%`);
  place.style.setProperty("--bottom", `${100 - (100 * rows[1]) / SCREEN_ROWS}%`);
  const facts = [
    `It sees ${view}: ${size.join(" × ")} cells.`,
    rows[1] - rows[0] < SCREEN_ROWS ? "The faded rows are cropped away." : "",
    follows ? "The view slides with the player." : "",
  ];
  place.replaceChildren(
    html("p", {}, facts.join(" ")),
    figure(screen, "The screen", "screen"),
    ...planes.map(({ png, name }) => figure(png, name)),
  );
}
