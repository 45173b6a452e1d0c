// The picker chooses a profile, a kind and a model to load.

/** @import { Panel } from "../context.js" */

import { byId, setText } from "../../shared/dom.js";
import { formatChoice } from "../../shared/format.js";

/** @type {Panel} */
export function mountModelPicker({ store, watch, load, refreshListings, isExported }) {
  if (isExported) return;
  const form = byId("picker");
  const [profile, kind, model] = ["profile", "kind", "model"].map((id) =>
    byId(id, HTMLSelectElement),
  );

  function fill() {
    const { listings } = store.state;
    if (!listings) return;
    offer(
      profile,
      listings.map((listing) => new Option(listing.profile, listing.profile)),
    );
    const items = listings.find((listing) => listing.profile === profile.value)?.items ?? [];
    const models = items.filter((item) => item.kind === kind.value);
    const options = models.map((item) => new Option(formatChoice(item.name, item), item.ref));
    offer(model, options.length ? options : [new Option(`No ${kind.value}s here yet`, "")]);
    byId("load", HTMLButtonElement).disabled = !options.length;
  }

  function showLoaded() {
    fill();
    const summary = store.state.model?.summary;
    if (!summary) return;
    profile.value = summary.ref.split("/")[0];
    kind.value = summary.kind;
    fill();
    [model.value] = summary.ref.split("@");
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    load({ ref: model.value, seed: store.state.frame?.seed ?? 0, step: 0 }, false);
  });
  profile.addEventListener("change", fill);
  kind.addEventListener("change", fill);
  // Models that were made meanwhile are there by the time a list opens.
  form.addEventListener("pointerenter", refreshListings);
  form.addEventListener("focusin", refreshListings);
  addEventListener("focus", refreshListings);

  store.watch(["listings"], () => (profile.length ? fill() : showLoaded()));
  watch(["model"], showLoaded);
  store.watch(["isLoading"], ({ isLoading }) =>
    setText(byId("load"), isLoading ? "Loading…" : "Load session"),
  );
}

/**
 * The choice is kept. A list that is already right is left alone, because it may be open.
 * @param {HTMLSelectElement} select
 * @param {HTMLOptionElement[]} options
 */
function offer(select, options) {
  const isPresent = (/** @type {HTMLOptionElement} */ option, /** @type {number} */ index) =>
    option.isEqualNode(select.options[index]);
  if (options.length === select.length && options.every(isPresent)) return;
  const chosen = select.value;
  select.replaceChildren(...options);
  if (options.some(({ value }) => value === chosen)) select.value = chosen;
}
