// A newly chosen dataset brings the type of tree that suits it. The markup says which that is.

/** @import { LabPanel } from "./context.js" */

import { byId } from "../shared/dom.js";
import { findModel } from "./lab-state.js";

/** @type {LabPanel} */
export function mountTreeType({ store }) {
  const [source, kind] = ["distill-source", "distill-kind"].map((id) =>
    byId(id, HTMLSelectElement),
  );
  let lastDataset = "";

  source.addEventListener("input", () => {
    const dataset = findModel(store.state.listings, source.value);
    if (!dataset || dataset.ref === lastDataset) return;
    lastDataset = dataset.ref;
    const usual = kind.querySelector(
      `[data-default-for~="${dataset.features ? "features" : "atari"}"]`,
    );
    if (usual instanceof HTMLOptionElement) store.set({ treeType: usual.value });
  });
  kind.addEventListener("input", () => store.set({ treeType: kind.value }));

  store.set({ treeType: kind.value });
  store.watch(["treeType"], ({ treeType }) => (kind.value = treeType));
}
