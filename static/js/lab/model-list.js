// The list shows the current profile's models, with buttons that rename and remove them.

/** @import { Summary } from "../shared/messages.js" */
/** @import { LabPanel } from "./context.js" */

import { byId, html } from "../shared/dom.js";
import { formatScore, formatSize } from "../shared/format.js";
import { fetchJson } from "../shared/http.js";
import { encodePath, viewerUrl } from "../shared/urls.js";
import { confirmThen } from "./confirm-dialog.js";
import { listingsInOrder } from "./lab-state.js";

/** @type {LabPanel} */
export function mountModelList({ store, refreshModels }) {
  store.watch(["listings", "chosenProfile"], (state) => {
    const [own] = listingsInOrder(state);
    if (!own) return;
    byId("models-title").textContent = `Models in ${own.profile}`;
    byId("no-models").hidden = own.items.length > 0;
    byId("damage").replaceChildren(
      ...own.problems.map((text) => html("p", { className: "problem" }, text)),
    );
    byId("models").replaceChildren(...own.items.map((model) => rowFor(model, refreshModels)));
  });
}

/**
 * @param {Summary} model
 * @param {() => Promise<void>} refreshModels
 */
function rowFor(model, refreshModels) {
  const { ref, name, kind, game, steps, score } = model;
  const facts = [
    model.type ? `${model.type} tree` : model.algo ? `${model.algo} oracle` : kind,
    game,
    formatSize(model),
    steps && `${steps.toLocaleString("en")} ${model.test_images ? "images" : "steps"}`,
    score && `scores ${formatScore(score.mean)}, mode ${score.mode}`,
  ];
  /** @param {string} verb */
  const named = (verb) => ({ textContent: verb, ariaLabel: `${verb} ${name}` });
  const rename = () =>
    confirmThen({ title: `Rename ${name}`, button: "Rename", name }, (to) =>
      fetchJson("PATCH /api/models/{id}", { id: ref, body: { name: to } }).then(refreshModels),
    );
  const remove = () =>
    confirmThen({ title: `Remove ${name}?`, text: "Its file is deleted.", button: "Remove" }, () =>
      fetchJson("DELETE /api/models/{id}", { id: ref }).then(refreshModels),
    );
  const watch = html("a", { className: "button", href: viewerUrl(ref), ...named("Watch") });
  return html(
    "li",
    {},
    html(
      "div",
      {},
      html("b", {}, name),
      html("p", { className: "muted" }, facts.filter(Boolean).join(" · ")),
    ),
    html(
      "div",
      { className: "tools" },
      kind === "dataset" ? "" : watch,
      html("a", {
        className: "button",
        href: `/api/models/${encodePath(ref)}`,
        ...named("Download"),
      }),
      html("button", { onclick: rename, ...named("Rename") }),
      html("button", { onclick: remove, ...named("Remove") }),
    ),
  );
}
