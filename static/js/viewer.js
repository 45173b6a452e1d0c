// The viewer page. One function draws everything from one frame, so that its parts always agree.

/** @import { Frame, Model, Route } from "./messages.js" */

import { readAddress, writeAddress } from "./address.js";
import { byId, setText } from "./dom.js";
import { showReadout, showScreen } from "./game-view.js";
import { setUpKeys } from "./keys.js";
import { showLeafPlot } from "./leaf-plot.js";
import { loadScene } from "./maps.js";
import { openScores, showScores } from "./oracle-view.js";
import { pointPickerAt, setUpPicker } from "./picker.js";
import { Player } from "./player.js";
import { closestCall, Tree } from "./tree.js";
import { TreeView } from "./tree-view.js";
import { describeModel, describeMove, describeNode } from "./wording.js";

const [seed, opacity, follow] = ["seed", "opacity", "follow"].map((id) =>
  byId(id, HTMLInputElement),
);
const [speed, plane] = ["speed", "plane"].map((id) => byId(id, HTMLSelectElement));
const evidence = /** @type {HTMLInputElement} */ (document.querySelector("[value=evidence]"));
const address = readAddress();

/** @type {Model | undefined} */
let opened;
/** @type {Tree | undefined} */
let tree;
let chosen = address.node;
let drawIsDue = false;

const treeView = new TreeView(choose, redraw);
const player = new Player({ onModel: open, onChange: redraw, onNotice: notify });

/** @param {Model} model */
async function open(model) {
  const { summary } = model;
  const scene = model.tree && (await loadScene(model));
  const isSame = opened?.summary.id === summary.id;
  if (opened && !isSame) chosen = undefined;
  opened = model;
  document.title = `${summary.game} · Graybox`;
  byId("title").textContent = `${summary.game}, played by ${model.tree ? "a tree" : "its oracle"}`;
  byId("subtitle").textContent = describeModel(model);
  pointPickerAt(summary);
  if (isSame) return;

  byId("waiting").hidden = true;
  byId("workspace").hidden = false;
  for (const part of document.querySelectorAll("[data-for]")) {
    part.toggleAttribute("hidden", part.getAttribute("data-for") !== summary.kind);
  }
  plane.replaceChildren(...model.planes.map((name) => new Option(name)));
  byId("plane-choice").hidden = model.planes.length < 2;
  tree = model.tree ? new Tree(model, model.tree) : undefined;
  if (tree && scene) treeView.open(tree, scene);
  else openScores(model);
}

function redraw() {
  if (drawIsDue) return;
  drawIsDue = true;
  requestAnimationFrame(() => {
    drawIsDue = false;
    draw();
  });
}

function draw() {
  if (!player.now || player.now.model !== opened) return;
  const { model, frame, picture } = player.now;
  const map = tree && frame.route ? inspect(tree, frame, frame.route) : undefined;
  if (!tree) showScores(model, frame);
  showScreen(model, picture, map, opacity.valueAsNumber / 100);
  showReadout(model, frame);
  setText(byId("sentence"), describeMove(model, frame));
  setText(byId("play"), player.playing ? "Pause" : frame.over ? "Next game" : "Play");
  if (document.activeElement !== seed) seed.value = `${frame.seed}`;
  writeAddress({ model: model.summary.ref, seed: frame.seed, step: frame.step, node: chosen });
}

/**
 * Lights the path and describes the chosen node. Returns the map that belongs over the game.
 * @param {Tree} tree
 * @param {Frame} frame
 * @param {Route} route
 */
function inspect(tree, frame, route) {
  if (follow.checked) chosen = closestCall(route);
  if (chosen !== undefined && !tree.has(chosen)) chosen = undefined;
  treeView.light(route, chosen);
  const [title, text] = describeNode(tree, chosen, route, evidence.checked ? "" : plane.value);
  setText(byId("chosen-title"), title);
  setText(byId("chosen-text"), text);
  showLeafPlot(tree, chosen !== undefined && tree.isLeaf(chosen) ? chosen : undefined);
  if (chosen === undefined || tree.isLeaf(chosen)) return undefined;
  return evidence.checked
    ? tree.evidenceMap(chosen, new Uint8Array(frame.observation))
    : tree.weightMap(chosen, plane.selectedIndex);
}

/** @param {number | undefined} node A second click on a node lets it go. */
function choose(node) {
  chosen = node === chosen && !follow.checked ? undefined : node;
  follow.checked = false;
  redraw();
}

/** @param {string} message */
function notify(message) {
  Object.assign(byId("notice"), { textContent: message, hidden: !message });
}

/**
 * @param {import("./messages.js").Load} request
 * @param {boolean} thenPlay
 */
async function load(request, thenPlay) {
  const labels = [byId("waiting-title"), byId("load")];
  for (const label of labels) label.textContent = "Loading…";
  await player.load(request, thenPlay);
  labels[0].textContent = "Nothing is playing";
  labels[1].textContent = "Load session";
}

/** @param {(frame: Frame) => number} step */
function rewind(step) {
  const frame = player.now?.frame;
  player.pause();
  if (frame) player.reset({ seed: frame.seed, step: Math.max(0, step(frame)) });
}

const togglePlay = () => (player.playing ? player.pause() : player.play());
const restart = () => rewind(() => 0);

byId("play").addEventListener("click", togglePlay);
byId("step").addEventListener("click", () => player.step());
byId("reset").addEventListener("click", restart);
byId("workspace").addEventListener("input", redraw);
seed.addEventListener("change", () => player.reset({ seed: seed.valueAsNumber, step: 0 }));
speed.addEventListener("change", () => {
  player.stepsPerSecond = Number(speed.value);
});
plane.addEventListener("change", () => treeView.showPlane(plane.selectedIndex));
setUpKeys([
  { key: " ", label: "Space", does: "Play or pause", run: togglePlay },
  { key: "ArrowRight", label: "→", does: "One step on", run: () => player.step() },
  { key: "ArrowLeft", label: "←", does: "One step back", run: () => rewind((f) => f.step - 1) },
  { key: "r", label: "R", does: "Reset the game", run: restart },
  { key: "f", label: "F", does: "Fit the tree", run: () => treeView.fit() },
  { key: "Escape", label: "Esc", does: "Clear the overlay", run: () => choose(undefined) },
]);

await setUpPicker((ref) => load({ ref, seed: player.now?.frame.seed ?? 0, step: 0 }, false));
if (address.request) await load(address.request, address.plays);
