// A newly chosen dataset or view brings the type of tree that suits it, as the markup says.

/** @import { LabPanel } from "./context.js" */

import { byId } from "../shared/dom.js";
import { findModel } from "./lab-state.js";

/** @type {LabPanel} */
export function mountTreeType({ store }) {
  const [source, kind, view] = ["distill-source", "distill-kind", "distill-view"].map((id) =>
    byId(id, HTMLSelectElement),
  );
  let [lastDataset, sawObjects] = ["", false];

  /** @param {boolean} hasFeatures */
  function chooseUsualType(hasFeatures) {
    const pixels = findModel(store.state.listings, source.value)?.picture_size
      ? "pictures"
      : "atari";
    const usual = kind.querySelector(`[data-default-for~="${hasFeatures ? "features" : pixels}"]`);
    if (usual instanceof HTMLOptionElement) store.set({ treeType: usual.value });
  }

  source.addEventListener("input", () => {
    const dataset = findModel(store.state.listings, source.value);
    if (!dataset || dataset.ref === lastDataset) return;
    lastDataset = dataset.ref;
    chooseUsualType(
      Boolean(dataset.features) || (sawObjects && !dataset.image_size && !dataset.picture_size),
    );
  });
  view.addEventListener("input", () => {
    if (sawObjects === (view.value === "objects")) return;
    sawObjects = !sawObjects;
    chooseUsualType(sawObjects);
  });
  kind.addEventListener("input", () => store.set({ treeType: kind.value }));

  store.set({ treeType: kind.value });
  store.watch(["treeType"], ({ treeType }) => (kind.value = treeType));
}
