// The user chooses, creates and deletes profiles. The choice lasts as long as the browser's tab.

/** @import { LabPanel } from "./context.js" */

import { byId } from "../shared/dom.js";
import { failureOf, fetchJson } from "../shared/http.js";
import { singlePress } from "../shared/single-press.js";
import { confirmRemoval, confirmThen } from "./confirm-dialog.js";
import { currentProfile, ownProfiles } from "./lab-state.js";

/** @type {LabPanel} */
export function mountProfiles({ store, refreshModels }) {
  const chooser = byId("profile", HTMLSelectElement);

  /** @param {string} chosenProfile */
  function choose(chosenProfile) {
    sessionStorage.setItem("profile", chosenProfile);
    store.set({ chosenProfile });
  }

  chooser.addEventListener("change", async () => {
    choose(chooser.value);
    store.set({ notice: await failureOf(refreshModels()) });
  });
  byId("new-profile").addEventListener("click", () =>
    confirmThen({ title: "New profile", button: "Create", name: "" }, async (name) => {
      choose((await fetchJson("POST /api/profiles", { body: { name } })).profile);
      await refreshModels();
    }),
  );
  byId("delete-profile").onclick = singlePress(() => {
    const name = currentProfile(store.state);
    return confirmRemoval(
      { title: `Delete ${name}?`, button: "Delete" },
      fetchJson("GET /api/removals/{id}", { id: name }),
      (id) =>
        fetchJson("DELETE /api/profiles/{id}", { id: name, query: { id } }).finally(refreshModels),
    );
  });

  store.watch(["listings"], ({ listings }) => {
    chooser.replaceChildren(...ownProfiles(listings).map((name) => new Option(name, name)));
  });
  store.watch(["listings", "chosenProfile"], (state) => (chooser.value = currentProfile(state)));
}
