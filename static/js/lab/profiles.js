// The user chooses, creates and deletes profiles. The choice lasts as long as the browser's tab.

/** @import { LabPanel } from "./context.js" */

import { byId } from "../shared/dom.js";
import { fetchJson } from "../shared/http.js";
import { confirmThen } from "./confirm-dialog.js";
import { currentProfile, listingsInOrder, ownProfiles } from "./lab-state.js";

/** @type {LabPanel} */
export function mountProfiles({ store, refreshModels }) {
  const chooser = byId("profile", HTMLSelectElement);

  /** @param {string} chosenProfile */
  function choose(chosenProfile) {
    sessionStorage.setItem("profile", chosenProfile);
    store.set({ chosenProfile });
  }

  chooser.addEventListener("change", () => choose(chooser.value));
  byId("new-profile").addEventListener("click", () =>
    confirmThen({ title: "New profile", button: "Create", name: "" }, async (name) => {
      choose((await fetchJson("POST /api/profiles", { body: { name } })).profile);
      await refreshModels();
    }),
  );
  byId("delete-profile").addEventListener("click", () => {
    const [id, [own]] = [currentProfile(store.state), listingsInOrder(store.state)];
    const text = `All its files are deleted. Models and datasets: ${own?.items.length ?? 0}.`;
    confirmThen({ title: `Delete ${id}?`, text, button: "Delete" }, () =>
      fetchJson("DELETE /api/profiles/{id}", { id }).then(refreshModels),
    );
  });

  store.watch(["listings"], ({ listings }) => {
    chooser.replaceChildren(...ownProfiles(listings).map((name) => new Option(name, name)));
  });
  store.watch(["listings", "chosenProfile"], (state) => (chooser.value = currentProfile(state)));
}
