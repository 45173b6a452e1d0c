// Choosing a profile, a kind and a model.

/** @import { Listing } from "./messages.js" */

import { byId } from "./dom.js";

const [profile, kind, model] = ["profile", "kind", "model"].map((id) =>
  byId(id, HTMLSelectElement),
);
/** @type {Listing[]} */
let listings = [];

/** @param {(ref: string) => void} onLoad */
export function setUpPicker(onLoad) {
  const form = byId("picker");
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    onLoad(model.value);
  });
  profile.addEventListener("change", fill);
  kind.addEventListener("change", fill);
  // Models that were made meanwhile are there by the time a list opens.
  form.addEventListener("pointerenter", refresh);
  form.addEventListener("focusin", refresh);
  addEventListener("focus", refresh);
  return refresh();
}

/** @param {import("./messages.js").Summary} summary */
export function pointPickerAt(summary) {
  profile.value = summary.ref.split("/")[0];
  kind.value = summary.kind;
  fill();
  model.value = summary.ref;
}

async function refresh() {
  try {
    listings = await (await fetch("/api/profiles")).json();
  } catch {
    return; // The socket reports a server that is away.
  }
  fill();
}

function fill() {
  offer(
    profile,
    listings.map((listing) => new Option(listing.profile, listing.profile)),
  );
  const items = listings.find((listing) => listing.profile === profile.value)?.items ?? [];
  const models = items.filter((item) => item.kind === kind.value);
  const options = models.map(({ name, ref }) => new Option(name, ref));
  offer(model, options.length ? options : [new Option(`No ${kind.value}s here yet`, "")]);
  byId("load", HTMLButtonElement).disabled = !options.length;
}

/**
 * Keeps the choice, and leaves a list alone if it is right: it may be open.
 * @param {HTMLSelectElement} select
 * @param {HTMLOptionElement[]} options
 */
function offer(select, options) {
  const same = (/** @type {HTMLOptionElement} */ option, /** @type {number} */ index) =>
    option.isEqualNode(select.options[index]);
  if (options.length === select.length && options.every(same)) return;
  const chosen = select.value;
  select.replaceChildren(...options);
  if (options.some(({ value }) => value === chosen)) select.value = chosen;
}
