// The list shows the current profile's models, with buttons that rename and remove them.

/** @import { Summary } from "../shared/messages.js" */
/** @import { LabContext, LabPanel } from "./context.js" */

import { byId, html } from "../shared/dom.js";
import { formatScore, formatSize } from "../shared/format.js";
import { failureOf, fetchJson } from "../shared/http.js";
import { singlePress } from "../shared/single-press.js";
import { encodePath, viewerUrl } from "../shared/urls.js";
import { confirmRemoval, confirmThen } from "./confirm-dialog.js";
import { findAgain, listingsInOrder } from "./lab-state.js";

/** @type {LabPanel} */
export function mountModelList(context) {
  context.store.watch(["listings", "chosenProfile"], (state) => {
    const [own] = listingsInOrder(state);
    if (!own) return;
    byId("models-title").textContent = `Models in ${own.profile}`;
    byId("no-models").hidden = own.items.length > 0;
    byId("damage").replaceChildren(
      ...own.problems.map((text) => html("p", { className: "problem" }, text)),
    );
    byId("models").replaceChildren(...own.items.map((model) => rowFor(model, context)));
  });
}

/**
 * @param {Summary} model
 * @param {LabContext} context
 */
function rowFor(model, { store, refreshModels, refreshJobs }) {
  const { ref, name, kind, game, steps, score } = model;
  // The list may be out of date, so each request says which model it means.
  const held = { id: ref, query: { id: model.id } };
  const refresh = () => Promise.all([failureOf(refreshModels()), refreshJobs()]);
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
      fetchJson("PATCH /api/models/{id}", { ...held, body: { name: to } }).finally(refresh),
    );
  const remove = () =>
    confirmRemoval(
      { title: `Remove ${name}?`, button: "Remove" },
      fetchJson("GET /api/removals/{id}", held).finally(refresh),
      () => fetchJson("DELETE /api/models/{id}", held).finally(refresh),
    );
  const file = `/api/models/${encodePath(ref)}?${new URLSearchParams(held.query)}`;
  // A refusal of the link itself would take the page's place.
  async function download() {
    const gone = `${ref} has been removed or replaced since it was listed.`;
    const failure = await failureOf(refreshModels());
    const obstacle = failure || (findAgain(store.state.listings, model) ? "" : gone);
    if (!obstacle) return html("a", { href: file, download: "" }).click();
    confirmThen({ title: `Download ${name}`, button: "Download", obstacle }, download);
  }
  const href = viewerUrl(ref, held.query);
  const watch = html("a", { className: "button", href, ...named("Watch") });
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
        href: file,
        onclick: singlePress(download),
        ...named("Download"),
      }),
      html("button", { onclick: rename, ...named("Rename") }),
      html("button", { onclick: singlePress(remove), ...named("Remove") }),
    ),
  );
}
