// The Keep tab adds, lists and removes the user's bookmarks.

/** @import { Panel } from "../context.js" */

import { byId, html } from "../../shared/dom.js";
import { singlePress } from "../../shared/single-press.js";
import { removableRow } from "../removable-row.js";

/** @type {Panel} */
export function mountBookmarks({
  store,
  player,
  watch,
  visit,
  showToast,
  addShortcuts,
  isExported,
}) {
  const field = byId("keep-title", HTMLInputElement);

  const add = singlePress(async () => {
    const { title, node, overlay } = store.state;
    if (!(await player.ask("bookmark", { title, node, overlay }))) return;
    store.set({ title: "" });
    showToast("Bookmarked. It is on the timeline, and under Keep.");
  });

  field.addEventListener("input", () => store.set({ title: field.value }));
  byId("add-bookmark").addEventListener("click", add);
  byId("keep-bookmark").addEventListener("click", add);
  byId("bookmarking").addEventListener("submit", add);
  if (!isExported) addShortcuts({ key: "b", label: "B", does: "Bookmark this moment", run: add });

  watch(["title"], ({ title }) => {
    if (field.value !== title) field.value = title;
  });
  watch(["model", "marks"], ({ model: { images }, marks }) => {
    const rows = marks.bookmarks.map((bookmark) => {
      const onclick = () => visit(bookmark);
      const where = images
        ? `image ${bookmark.step}`
        : `seed ${bookmark.seed}, step ${bookmark.step}`;
      const link = html("button", { className: "link", onclick }, bookmark.title);
      return removableRow(link, where, () => player.ask("unmark", bookmark));
    });
    byId("bookmarks").replaceChildren(...rows);
  });
}
