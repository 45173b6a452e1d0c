// The viewer page. One function draws everything from one frame, so that its parts always agree.

/** @import { Frame, Model, Route } from "./messages.js" */

import { readAddress, writeAddress } from "./address.js";
import { byId, setText } from "./dom.js";
import { openFeatures, showFeatures } from "./feature-list.js";
import { showReadout, showScreen } from "./game-view.js";
import { setUpKeys } from "./keys.js";
import { showLeafPlot } from "./leaf-plot.js";
import { loadScene } from "./maps.js";
import { openScores, showScores } from "./oracle-view.js";
import { pointPickerAt, setUpPicker } from "./picker.js";
import { PixelArt } from "./pixel-art.js";
import { Player } from "./player.js";
import { RuleArt } from "./rule-art.js";
import { StateSpaceView } from "./state-space.js";
import { closestCall, Tree } from "./tree.js";
import { TreeMaps } from "./tree-maps.js";
import { TreeView } from "./tree-view.js";
import { describeModel, describeMove, describePixelNode, describeRuleNode } from "./wording.js";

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
/** @type {PixelArt | undefined} */
let pixelArt;
let chosen = address.node;
let drawIsDue = false;

const treeView = new TreeView(choose, redraw);
const stateSpace = new StateSpaceView(redraw);
const player = new Player({ onModel: open, onChange: redraw, onNotice: notify });

/** @param {Model} model */
async function open(model) {
  const { summary, pixels } = model;
  const scene = model.tree && pixels && (await loadScene(summary.ref, pixels));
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
  const traits = [summary.kind, pixels ? "pixels" : "features"];
  for (const part of document.querySelectorAll("[data-for]")) {
    const needs = part.getAttribute("data-for")?.split(" ");
    part.toggleAttribute("hidden", !needs?.every((trait) => traits.includes(trait)));
  }
  byId("replay").hidden = !model.replay;
  byId("replay").textContent = `This steps through stored play. ${model.replay}`;
  plane.replaceChildren(...(pixels?.planes ?? []).map((name) => new Option(name)));
  byId("plane-choice").hidden = plane.length < 2;
  // An Atari game's step is four frames; the others take shorter ones.
  speed.value = pixels ? "15" : "30";
  player.stepsPerSecond = Number(speed.value);

  tree = model.tree ? new Tree(model, model.tree) : undefined;
  pixelArt =
    tree && pixels && scene ? new PixelArt(tree, new TreeMaps(tree, pixels), scene) : undefined;
  const art = tree?.rules ? new RuleArt(tree, tree.rules) : pixelArt;
  openFeatures(model);
  stateSpace.open(model, tree);
  if (tree && art) treeView.open(tree, art);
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
  showFeatures(frame.state, tree, chosen);
  stateSpace.show(frame.state);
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
  treeView.light(frame, route, chosen);
  const [title, text] = pixelArt
    ? describePixelNode(tree, chosen, route, evidence.checked ? "" : plane.value)
    : describeRuleNode(tree, chosen, frame, route);
  setText(byId("chosen-title"), title);
  setText(byId("chosen-text"), text);
  const isLeaf = chosen !== undefined && tree.isLeaf(chosen);
  showLeafPlot(tree, isLeaf && !tree.isContinuous ? chosen : undefined);
  if (chosen === undefined || isLeaf) return undefined;
  return evidence.checked
    ? pixelArt?.maps.evidence(chosen, new Uint8Array(frame.observation))
    : pixelArt?.maps.weights(chosen, pixelArt.plane);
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
plane.addEventListener("change", () => {
  if (pixelArt) pixelArt.plane = plane.selectedIndex;
  treeView.draw();
});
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
