// The viewer page. One function draws everything from one frame, so that its parts always agree.

/** @import { Place } from "./address.js" */
/** @import { Desk } from "./desk.js" */
/** @import { Load, Model } from "./messages.js" */
/** @import { Now } from "./player.js" */

import { addressOf, readAddress, writeAddress } from "./address.js";
import { setUpArithmetic, showArithmetic } from "./arithmetic.js";
import { openAudit } from "./audit-panel.js";
import { BranchTable } from "./branch-table.js";
import { Branches } from "./branches.js";
import { Brush } from "./brush.js";
import { playback } from "./connection.js";
import { byId, setText } from "./dom.js";
import { same } from "./edits.js";
import { openFeatures, showFeatures } from "./feature-list.js";
import { showReadout, showScreen } from "./game-view.js";
import { imageAfter, openImageTools, setUpImageTools, showImageReadout } from "./image-tools.js";
import { Inspector } from "./inspector.js";
import { Keeping } from "./keeping.js";
import { setUpKeys } from "./keys.js";
import { layOutFor } from "./layout.js";
import { loadScene } from "./maps.js";
import { NodeCard } from "./node-card.js";
import { notify } from "./notices.js";
import { openScores, showScores } from "./oracle-view.js";
import { pointPickerAt, setUpPicker } from "./picker.js";
import { PixelArt } from "./pixel-art.js";
import { Player } from "./player.js";
import { Presenting } from "./presenting.js";
import { RuleArt } from "./rule-art.js";
import { showOpinion } from "./second-opinion.js";
import { StateSpaceView } from "./state-space.js";
import { isOpen } from "./tabs.js";
import { Takeover } from "./takeover.js";
import { Timeline } from "./timeline.js";
import { Tour } from "./tour.js";
import { Tree } from "./tree.js";
import { TreeMaps } from "./tree-maps.js";
import { TreeView } from "./tree-view.js";
import { WhatIf } from "./what-if.js";
import { WhyNot } from "./why-not.js";
import { describeComplexity, usualSpeed } from "./wording.js";

const [seed, opacity] = ["seed", "opacity"].map((id) => byId(id, HTMLInputElement));
const [speed, plane] = ["speed", "plane"].map((id) => byId(id, HTMLSelectElement));

/** @type {Model | undefined} */
let opened;
/** @type {HTMLCanvasElement | null} */
let scene = null;
/** @type {PixelArt | undefined} */
let pixelArt;
/** @type {unknown} */
let drawnNames;
let drawIsDue = false;

const inspector = new Inspector();
const player = new Player({
  onModel: open,
  onChange: redraw,
  onNotice: notify,
  nextImage: (model, step) => imageAfter(model, step, 1),
});

/** @type {Desk} */
const desk = {
  player,
  tree: undefined,
  maps: undefined,
  get node() {
    return inspector.node;
  },
  select(node) {
    if (node !== inspector.node) choose(node);
  },
  async seek(step) {
    takeover.handBack();
    await player.seek(step);
  },
  async visit({ seed, step, edits, node }) {
    takeover.handBack();
    player.pause();
    await player.reset({ seed, step, edits });
    desk.select(node ?? undefined);
  },
  load,
  redraw,
};
const treeView = new TreeView(choose, redraw);
const stateSpace = new StateSpaceView(redraw);
const branches = new Branches(player, redraw);
const timeline = new Timeline(desk, branches);
const branchTable = new BranchTable(desk, branches);
const [whyNot, nodeCard, whatIf] = [new WhyNot(desk), new NodeCard(desk), new WhatIf(desk)];
const [takeover, brush] = [new Takeover(player), new Brush(player)];
const keeping = new Keeping(desk, place, () => inspector.overlay(pixelArt));
const presenting = new Presenting(desk, timeline);
new Tour(desk);

/** @param {Model} model */
async function open(model) {
  const { summary, pixels } = model;
  const isSame = opened?.summary.id === summary.id;
  if (!isSame) scene = model.tree && pixels && (await loadScene(model, pixels));
  opened = model;
  layOutFor(model);
  openImageTools(model);
  openAudit(model, choose);
  keeping.open(model);
  if (!playback) pointPickerAt(summary);
  if (isSame && desk.tree) desk.tree.model = model;
  if (isSame) return;

  const tree = model.tree ? new Tree(model, model.tree) : undefined;
  desk.tree = tree;
  desk.maps = tree && pixels ? new TreeMaps(tree, pixels) : undefined;
  plane.replaceChildren(...(pixels?.planes ?? []).map((name) => new Option(name)));
  byId("plane-choice").hidden = plane.length < 2;
  player.stepsPerSecond = usualSpeed(model);
  speed.value = `${player.stepsPerSecond}`;
  for (const part of [inspector, stateSpace, whyNot, whatIf, takeover]) part.open(model, tree);
  brush.lift(true);
  openFeatures(model);
  if (!tree) openScores(model);
  drawTree();
}

/** A name changes the size of the nodes, so it takes new art. */
function drawTree() {
  const { tree, maps } = desk;
  drawnNames = opened?.marks.names;
  pixelArt = tree && maps && scene ? new PixelArt(tree, maps, scene) : undefined;
  if (pixelArt) pixelArt.plane = plane.selectedIndex;
  const art = tree?.rules ? new RuleArt(tree, tree.rules) : pixelArt;
  if (tree && art) treeView.open(tree, art);
  byId("left-key").textContent = `says ${tree?.answer(0, false)}`;
  byId("right-key").textContent = `says ${tree?.answer(0, true)}`;
  whatIf.retitle();
}

function redraw() {
  if (drawIsDue) return;
  drawIsDue = true;
  requestAnimationFrame(() => {
    drawIsDue = false;
    if (player.now && player.now.model === opened) draw(player.now);
  });
}

/** @param {Now} now */
function draw(now) {
  const { model, frame } = now;
  const [{ route }, { tree }] = [frame, desk];
  if (!same(model.marks.names, drawnNames)) drawTree();
  const map = tree && route ? inspector.show(tree, pixelArt, frame, route) : undefined;
  if (route && model.summary.complexity) {
    treeView.light(frame, route, desk.node);
    setText(byId("complexity"), describeComplexity(model.summary.complexity, route));
  } else showScores(model, frame);
  showFeatures(frame.state, tree, desk.node);
  stateSpace.show(frame.state);
  showScreen(now, map, opacity.valueAsNumber / 100);
  (model.images ? showImageReadout : showReadout)(model, frame);
  setText(byId("sentence"), frame.sentence);
  const again = model.recording ? "Again" : "Next game";
  setText(byId("play"), player.playing ? "Pause" : player.isAtEnd ? again : "Play");
  if (document.activeElement !== seed) seed.value = `${frame.seed}`;

  takeover.show();
  branches.follow(now);
  timeline.show(now);
  const { outline } = branches.current;
  byId("differs").hidden = !outline.differs[frame.step - outline.first];
  whyNot.show(frame);
  nodeCard.show();
  whatIf.show(model, frame, isOpen("if"));
  branchTable.show();
  player.watch({ oracle: isOpen("oracle") });
  if (isOpen("oracle")) showOpinion(desk, now);
  keeping.show(model);
  showArithmetic(tree, frame);
  if (playback) return;
  writeAddress(place());
  if (!model.recording) return;
  const live = { model: model.summary.ref, clip: undefined, edits: now.edits };
  byId("go-live", HTMLAnchorElement).href = addressOf({
    ...place(),
    ...live,
    check: frame.checksum,
  });
}

/** @returns {Place} */
function place() {
  if (!player.now) return {};
  const { model, frame, edits } = player.now;
  const clip = model.recording?.clip;
  const { overlay } = inspector.overlay(pixelArt);
  return {
    ...(clip ? { clip } : { model: model.summary.ref, edits }),
    seed: frame.seed,
    step: frame.step,
    node: desk.node,
    overlay: overlay === "evidence" ? overlay : undefined,
    not: whyNot.rival,
  };
}

/**
 * @param {number | undefined} node
 * @param {number} [action]
 */
function choose(node, action) {
  inspector.choose(node, action);
  redraw();
}

/**
 * @param {Load} request
 * @param {boolean} thenPlay
 */
async function load(request, thenPlay) {
  const labels = [byId("waiting-title"), byId("load")];
  for (const label of labels) label.textContent = "Loading…";
  takeover.handBack();
  const isLoaded = await player.load(request, thenPlay);
  labels[0].textContent = "Nothing is playing";
  labels[1].textContent = "Load session";
  return isLoaded;
}

/** A link that is wrong in part is explained, and its model still opens. */
async function followAddress() {
  const { request, hasStep, node, not, check, overlay, present } = readAddress();
  if (overlay === "evidence") inspector.showEvidence();
  if (request && !(await load(request, !hasStep && !request.clip))) {
    const fault = byId("notice").textContent ?? "";
    if (await load({ ref: request.ref, clip: request.clip }, false)) notify(fault);
  } else if (player.now) {
    const { model, frame } = player.now;
    if (model.recording && !hasStep) await desk.visit(model.recording.saved);
    else choose(node);
    if (node !== undefined && !desk.tree?.has(node)) {
      notify("This link names a node that the model lacks. Click one instead.");
    }
    if (not !== undefined) await whyNot.ask(not);
    if (check !== undefined && check !== frame.checksum) {
      notify(
        "This is not the frame that the link was made at: the model or a library has changed since. A saved frame or episode keeps its pictures.",
      );
    }
  }
  if (present) presenting.start(present);
}

/** @param {(model: Model, step: number) => number} to */
function rewind(to) {
  takeover.handBack();
  player.rewind(({ model, frame }) => to(model, frame.step));
}

const togglePlay = () => (player.playing ? player.pause() : player.play());
const restart = () => rewind((model) => imageAfter(model, -1, 1));
const stepBack = () => rewind((model, step) => imageAfter(model, step, -1));

byId("play").addEventListener("click", togglePlay);
byId("step").addEventListener("click", () => player.step());
byId("back").addEventListener("click", stepBack);
byId("reset").addEventListener("click", restart);
byId("workspace").addEventListener("input", redraw);
seed.addEventListener("change", () => player.reset({ seed: seed.valueAsNumber, step: 0 }));
speed.addEventListener("change", () => {
  player.stepsPerSecond = Number(speed.value);
});
plane.addEventListener("change", drawTree);
setUpImageTools(player);
setUpArithmetic(redraw);
const served = [
  { key: "t", label: "T", does: "Take over, or hand back", run: () => takeover.toggle() },
  { key: "b", label: "B", does: "Bookmark this moment", run: () => keeping.bookmark() },
  { key: "l", label: "L", does: "Copy a link to it", run: () => keeping.copyLink() },
];
setUpKeys([
  { key: " ", label: "Space", does: "Play or pause", run: togglePlay },
  { key: "ArrowRight", label: "→", does: "One step on", run: () => player.step() },
  { key: "ArrowLeft", label: "←", does: "One step back", run: stepBack },
  { key: "]", label: "]", does: "The next bookmark", run: () => timeline.skip(1) },
  { key: "[", label: "[", does: "The bookmark before", run: () => timeline.skip(-1) },
  { key: "r", label: "R", does: "Reset the game", run: restart },
  ...(playback ? [] : served),
  { key: "f", label: "F", does: "Fit the tree", run: () => treeView.fit() },
  { key: "p", label: "P", does: "Present", run: () => presenting.offer() },
  { key: "Escape", label: "Esc", does: "Clear the overlay", run: () => choose(undefined) },
]);

if (playback?.model.recording) {
  const { saved } = playback.model.recording;
  await load({ ref: "", step: saved.step }, false);
  choose(saved.node ?? undefined);
} else {
  await setUpPicker((ref) => load({ ref, seed: player.now?.frame.seed ?? 0, step: 0 }, false));
  await followAddress();
}
