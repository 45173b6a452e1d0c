// The viewer page. One function draws everything from one frame, so that its parts always agree.

/** @import { Model } from "./messages.js" */

import { readAddress, writeAddress } from "./address.js";
import { openAudit } from "./audit-panel.js";
import { byId, setText } from "./dom.js";
import { openFeatures, showFeatures } from "./feature-list.js";
import { showReadout, showScreen } from "./game-view.js";
import { imageAfter, openImageTools, setUpImageTools, showImageReadout } from "./image-tools.js";
import { Inspector } from "./inspector.js";
import { setUpKeys } from "./keys.js";
import { loadScene } from "./maps.js";
import { openScores, showScores } from "./oracle-view.js";
import { pointPickerAt, setUpPicker } from "./picker.js";
import { PixelArt } from "./pixel-art.js";
import { Player } from "./player.js";
import { RuleArt } from "./rule-art.js";
import { StateSpaceView } from "./state-space.js";
import { Tree } from "./tree.js";
import { TreeMaps } from "./tree-maps.js";
import { TreeView } from "./tree-view.js";
import { describeComplexity, describeModel, describeMove } from "./wording.js";

const [seed, opacity] = ["seed", "opacity"].map((id) => byId(id, HTMLInputElement));
const [speed, plane] = ["speed", "plane"].map((id) => byId(id, HTMLSelectElement));
const address = readAddress();

/** @type {Model | undefined} */
let opened;
/** @type {Tree | undefined} */
let tree;
/** @type {PixelArt | undefined} */
let pixelArt;
let drawIsDue = false;

const inspector = new Inspector(address.node);
const treeView = new TreeView(choose, redraw);
const stateSpace = new StateSpaceView(redraw);
const player = new Player({
  onModel: open,
  onChange: redraw,
  onNotice: notify,
  nextImage: (model, step) => imageAfter(model, step, 1),
});

/** @param {Model} model */
async function open(model) {
  const { summary, pixels, images } = model;
  const scene = model.tree && pixels && (await loadScene(summary.ref, pixels));
  const isSame = opened?.summary.id === summary.id;
  if (opened && !isSame) inspector.node = undefined;
  opened = model;
  document.title = `${summary.game} · Graybox`;
  const by = `${images ? "read" : "played"} by ${model.tree ? "a tree" : "its oracle"}`;
  byId("title").textContent = `${summary.game}, ${by}`;
  openImageTools(model);
  byId("subtitle").textContent = describeModel(model);
  openAudit(model, choose);
  pointPickerAt(summary);
  if (isSame) return;

  byId("waiting").hidden = true;
  byId("workspace").hidden = false;
  const traits = [summary.kind, pixels ? "pixels" : "features", images ? "images" : "game"];
  for (const part of document.querySelectorAll("[data-for]")) {
    const needs = part.getAttribute("data-for")?.split(" ");
    part.toggleAttribute("hidden", !needs?.every((trait) => traits.includes(trait)));
  }
  byId("screens").classList.toggle("pair", Boolean(images));
  byId("replay").hidden = !model.replay;
  byId("replay").textContent = `This steps through stored play. ${model.replay}`;
  plane.replaceChildren(...(pixels?.planes ?? []).map((name) => new Option(name)));
  byId("player-key").hidden = !pixels?.player;
  byId("plane-choice").hidden = plane.length < 2;
  // An Atari game's step is four frames; the others take shorter ones.
  speed.value = images ? "1" : pixels ? "15" : "30";
  player.stepsPerSecond = Number(speed.value);

  tree = model.tree ? new Tree(model, model.tree) : undefined;
  pixelArt =
    tree && pixels && scene ? new PixelArt(tree, new TreeMaps(tree, pixels), scene) : undefined;
  const art = tree?.rules ? new RuleArt(tree, tree.rules) : pixelArt;
  inspector.open(model);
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
  const { route } = frame;
  const map = tree && route ? inspector.show(tree, pixelArt, frame, route) : undefined;
  const chosen = inspector.node;
  if (route && model.summary.complexity) {
    treeView.light(frame, route, chosen);
    setText(byId("complexity"), describeComplexity(model.summary.complexity, route));
  } else showScores(model, frame);
  showFeatures(frame.state, tree, chosen);
  stateSpace.show(frame.state);
  showScreen(model, picture, map, opacity.valueAsNumber / 100);
  (model.images ? showImageReadout : showReadout)(model, frame);
  setText(byId("sentence"), describeMove(model, frame));
  setText(byId("play"), player.playing ? "Pause" : frame.over ? "Next game" : "Play");
  if (document.activeElement !== seed) seed.value = `${frame.seed}`;
  writeAddress({ model: model.summary.ref, seed: frame.seed, step: frame.step, node: chosen });
}

/**
 * @param {number | undefined} node
 * @param {number} [action]
 */
function choose(node, action) {
  inspector.choose(node, action);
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

/** @param {(model: Model, step: number) => number} to */
function rewind(to) {
  player.pause();
  if (!player.now) return;
  const { model, frame } = player.now;
  player.reset({ seed: frame.seed, step: Math.max(0, to(model, frame.step)) });
}

const togglePlay = () => (player.playing ? player.pause() : player.play());
const restart = () => rewind((model) => imageAfter(model, -1, 1));
const stepBack = () => rewind((model, step) => imageAfter(model, step, -1));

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
setUpImageTools(player);
setUpKeys([
  { key: " ", label: "Space", does: "Play or pause", run: togglePlay },
  { key: "ArrowRight", label: "→", does: "One step on", run: () => player.step() },
  { key: "ArrowLeft", label: "←", does: "One step back", run: stepBack },
  { key: "r", label: "R", does: "Reset the game", run: restart },
  { key: "f", label: "F", does: "Fit the tree", run: () => treeView.fit() },
  { key: "Escape", label: "Esc", does: "Clear the overlay", run: () => choose(undefined) },
]);

await setUpPicker((ref) => load({ ref, seed: player.now?.frame.seed ?? 0, step: 0 }, false));
if (address.request) await load(address.request, address.plays);
