// A preview shows what the model would see, and is redrawn as its form changes.

/** @import { ObjectsPreview, Preview } from "../shared/messages.js" */
/** @import { Store } from "../shared/store.js" */
/** @import { LabPanel } from "./context.js" */
/** @import { LabState } from "./lab-state.js" */

import { html } from "../shared/dom.js";
import { fetchJson } from "../shared/http.js";
import { jobForms, readForm, VIEW_SETTINGS } from "./forms.js";

const PAUSE_MS = 120;

/** @type {LabPanel} */
export function mountViewPreviews({ store }) {
  for (const form of jobForms()) {
    const place = form.querySelector("div.preview");
    if (place instanceof HTMLElement) mountPreview(store, form, place);
  }
}

/**
 * @param {Store<LabState>} store
 * @param {HTMLFormElement} form
 * @param {HTMLElement} place
 */
function mountPreview(store, form, place) {
  let [timer, lastRequest] = [0, ""];

  async function update() {
    const { verb, source } = readForm(form);
    const typed = new FormData(form);
    const keys = [...VIEW_SETTINGS, "preset", "start"].filter((key) => typed.get(key));
    const body = {
      verb,
      source,
      settings: Object.fromEntries(keys.map((key) => [key, typed.get(key)])),
    };
    const request = JSON.stringify(body);
    if (store.state.verb !== verb || request === lastRequest) return;
    lastRequest = request;
    // Finding a game's objects takes some seconds, and the last preview must not pass for them.
    if (typed.get("view") === "objects") place.replaceChildren("Looking for the objects…");
    const preview = source
      ? await fetchJson("POST /api/preview", { body }).catch((/** @type {Error} */ error) => error)
      : null;
    if (request === lastRequest)
      store.set({ previews: { ...store.state.previews, [verb]: preview } });
  }

  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(update, PAUSE_MS);
  });
  store.watch(["previews"], ({ previews }) => {
    const preview = previews[form.id];
    place.hidden = !preview;
    if (preview instanceof Error) place.replaceChildren(preview.message);
    else if (preview && "kinds" in preview) showObjects(place, preview);
    else if (preview) show(place, preview);
  });
}

/**
 * @param {HTMLElement} place
 * @param {ObjectsPreview} preview
 */
function showObjects(place, { kinds, doubts, picture }) {
  const alt = "Each kind's sprite, and screens with a box around each object";
  place.replaceChildren(
    html("p", {}, [`It sees these objects: ${kinds.join(", ")}.`, ...doubts].join(" ")),
    html("img", { src: picture, alt, className: "objects" }),
  );
}

/**
 * @param {HTMLElement} place
 * @param {Preview} preview
 */
function show(place, { view, screen, height, shape, rows, size, follows, planes }) {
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
  place.style.setProperty("--top", `${(100 * rows[0]) / height}%`);
  place.style.setProperty("--bottom", `${100 - (100 * rows[1]) / height}%`);
  place.style.setProperty("--shape", `${shape}`);
  const facts = [
    `It sees ${view}: ${size.join(" × ")} cells.`,
    rows[1] - rows[0] < height ? "The faded rows are cropped away." : "",
    follows ? "The view slides with the player." : "",
  ];
  place.replaceChildren(
    html("p", {}, facts.join(" ")),
    figure(screen, "The screen", "screen"),
    ...planes.map(({ png, name }) => figure(png, name)),
  );
}
