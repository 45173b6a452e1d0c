// Profiles and their models: listing, choosing, renaming and removing.

/** @import { Listing, Summary } from "./messages.js" */

import { byId, html } from "./dom.js";
import { ask } from "./lab-question.js";
import { inPath, inViewer, request } from "./lab-requests.js";
import { spellScore } from "./wording.js";

const GALLERY = "gallery";
const chooser = byId("profile", HTMLSelectElement);
/** @type {Listing[]} */
let listings = [];
let chosen = sessionStorage.getItem("profile") ?? document.querySelector("main")?.dataset.profile;

export const profile = () => chooser.value;

/** @param {string} ref */
export const modelAt = (ref) => listings.flatMap(({ items }) => items).find((m) => m.ref === ref);

export async function refreshModels() {
  listings = await request("GET", "/api/profiles");
  const names = listings.map((listing) => listing.profile).filter((name) => name !== GALLERY);
  chooser.replaceChildren(...names.map((name) => new Option(name, name)));
  chooser.value = names.find((name) => name === chosen) ?? "default";
  show();
}

function show() {
  const [own] = listings.filter((listing) => listing.profile === profile());
  byId("models-title").textContent = `Models in ${own.profile}`;
  byId("no-models").hidden = own.items.length > 0;
  byId("damage").replaceChildren(
    ...own.problems.map((text) => html("p", { className: "problem" }, text)),
  );
  const newest = own.items.toSorted((a, b) => b.created.localeCompare(a.created));
  byId("models").replaceChildren(...newest.map(row));
  const inOrder = [{ ...own, items: newest }, ...listings.filter((other) => other !== own)];
  for (const select of document.querySelectorAll("select")) {
    if (select.dataset.kinds) offer(select, inOrder);
  }
}

/**
 * @param {HTMLSelectElement} select
 * @param {Listing[]} inOrder
 */
function offer(select, inOrder) {
  const [before, kinds] = [select.value, select.dataset.kinds?.split(" ") ?? []];
  const groups = inOrder.map(({ profile, items }) => {
    const fitting = kinds.flatMap((kind) => items.filter((item) => item.kind === kind));
    return html("optgroup", { label: profile }, ...fitting.map((m) => new Option(m.name, m.ref)));
  });
  const filled = groups.filter((group) => group.children.length);
  const isOptional = "optional" in select.dataset;
  const none = new Option(isOptional ? "None" : "There is none yet", "");
  select.replaceChildren(...(isOptional || !filled.length ? [none] : []), ...filled);
  if (modelAt(before)) select.value = before;
  select.dispatchEvent(new Event("input", { bubbles: true }));
}

/** @param {Summary} model */
function row(model) {
  const { ref, name, kind, game, leaves, steps, score } = model;
  const route = `/api/models/${inPath(ref)}`;
  const facts = [
    model.type ? `${model.type} tree` : model.algo ? `${model.algo} oracle` : kind,
    game,
    leaves && `${leaves} ${leaves > 1 ? "leaves" : "leaf"}`,
    steps && `${steps.toLocaleString("en")} ${model.test_images ? "images" : "steps"}`,
    score && `scores ${spellScore(score.mean)}, mode ${score.mode}`,
  ];
  /** @param {string} verb */
  const named = (verb) => ({ textContent: verb, ariaLabel: `${verb} ${name}` });
  const rename = () =>
    ask({ title: `Rename ${name}`, button: "Rename", name }, (to) =>
      request("PATCH", route, { name: to }).then(refreshModels),
    );
  const remove = () =>
    ask({ title: `Remove ${name}?`, text: "Its file is deleted.", button: "Remove" }, () =>
      request("DELETE", route).then(refreshModels),
    );
  const watch = html("a", { className: "button", href: inViewer(ref), ...named("Watch") });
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
      html("a", { className: "button", href: route, ...named("Download") }),
      html("button", { onclick: rename, ...named("Rename") }),
      html("button", { onclick: remove, ...named("Remove") }),
    ),
  );
}

/** @param {string} name */
function choose(name) {
  chosen = name;
  sessionStorage.setItem("profile", name);
}

chooser.addEventListener("change", () => {
  choose(profile());
  show();
});

byId("new-profile").addEventListener("click", () =>
  ask({ title: "New profile", button: "Create", name: "" }, async (name) => {
    choose((await request("POST", "/api/profiles", { name })).profile);
    await refreshModels();
  }),
);

byId("delete-profile").addEventListener("click", () => {
  const text = `All its files are deleted. Models and datasets: ${byId("models").children.length}.`;
  ask({ title: `Delete ${profile()}?`, text, button: "Delete" }, () =>
    request("DELETE", `/api/profiles/${inPath(profile())}`).then(refreshModels),
  );
});
