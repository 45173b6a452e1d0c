// The race page: two models play one seed, step for step.

/** @import { Listing, Summary } from "./messages.js" */

import { branchColour } from "./colours.js";
import { byId, html, setText } from "./dom.js";
import { paintScreen } from "./game-view.js";
import { Lanes, rangeOf } from "./lanes.js";
import { notify } from "./notices.js";
import { Player } from "./player.js";
import { spellMove, spellScore, usualSpeed } from "./wording.js";

const seed = byId("seed", HTMLInputElement);
const speed = byId("speed", HTMLSelectElement);
const MOST_STEPS_AT_ONCE = 60;

const sides = ["left", "right"].map((name, index) => ({
  name,
  select: byId(`${name}-model`, HTMLSelectElement),
  colour: branchColour(index + 1),
  /** @type {number[]} */
  scores: [],
  player: new Player({
    onModel: async () => {},
    onChange() {},
    onNotice: (message) => (message || sides.every(({ player }) => player.now)) && notify(message),
    nextImage: () => 0,
  }),
}));
let run = 0;
let isRacing = false;

const isOver = () => sides.every(({ player }) => player.isAtEnd);

function draw() {
  for (const { name, player, scores } of sides) {
    if (!player.now) return;
    const { model, frame, picture } = player.now;
    while (scores.length <= frame.step) scores.push(frame.score);
    byId(`${name}-stage`).hidden = !picture;
    byId(`${name}-stage`).classList.toggle("atari", Boolean(model.pixels));
    if (picture) paintScreen(byId(`${name}-screen`, HTMLCanvasElement), model, picture);
    setText(byId(`${name}-score`), spellScore(frame.score));
    setText(byId(`${name}-move`), frame.over ? "Game over" : spellMove(model, frame.action));
    const place = { model: model.summary.ref, seed: `${frame.seed}`, step: `${frame.step}` };
    byId(`${name}-link`, HTMLAnchorElement).href = `/viewer?${new URLSearchParams(place)}`;
  }
  const series = sides.map(({ scores }) => scores);
  const steps = Math.max(...series.map(({ length }) => length));
  const lanes = new Lanes(byId("race-lanes", HTMLCanvasElement), Math.max(steps, 100));
  for (const { scores, colour } of sides) {
    lanes.curve({ top: 0.04, height: 0.92 }, scores, rangeOf(series), colour, 3);
  }
  const lead = (series[0].at(-1) ?? 0) - (series[1].at(-1) ?? 0);
  const leader = sides[Number(lead < 0)].player.now?.model.summary.name;
  const standing = lead
    ? `${leader} ${isOver() ? "wins" : "leads"} by ${spellScore(Math.abs(lead))}`
    : "They are level";
  setText(byId("standing"), `Step ${(steps - 1).toLocaleString("en")}: ${standing}.`);
  setText(byId("play"), isRacing ? "Pause" : isOver() ? "Next seed" : "Race");
}

async function lineUp() {
  const own = pause();
  const places = sides.map(({ name, select }) => [name, select.value]);
  const query = new URLSearchParams([...places, ["seed", seed.value]]);
  history.replaceState(null, "", `?${query}`.replaceAll("%2F", "/"));
  const loaded = await Promise.all(
    sides.map(({ player, select }) =>
      player.load({ ref: select.value, seed: seed.valueAsNumber }, false),
    ),
  );
  if (own !== run || loaded.includes(false)) return false;
  for (const side of sides) side.scores = [];
  draw();
  return true;
}

function pause() {
  isRacing = false;
  return ++run;
}

async function race() {
  const own = ++run;
  isRacing = true;
  let due = performance.now();
  while (own === run) {
    const period = 1000 / Number(speed.value);
    const steps = Math.min(
      MOST_STEPS_AT_ONCE,
      1 + Math.max(0, Math.floor((performance.now() - due) / period)),
    );
    const moved = await Promise.all(
      sides.map(({ player }) => player.rewind(({ frame }) => frame.step + steps)),
    );
    if (own !== run) return;
    if (isOver() || !moved.every(Boolean)) pause();
    draw();
    due = Math.max(due + steps * period, performance.now() - 250);
    await new Promise((wake) => setTimeout(wake, due - performance.now()));
  }
}

async function toggle() {
  if (isRacing) return pause() && draw();
  if (isOver()) seed.value = `${seed.valueAsNumber + 1}`;
  if (!isOver() || (await lineUp())) race();
}

/**
 * Its oracle, or else another model of the same game.
 * @param {Summary[]} models
 */
function rivalOfLeft(models) {
  const left = models.find(({ ref }) => ref === sides[0].select.value);
  return left?.oracle ?? models.find((m) => m !== left && m.game === left?.game)?.ref ?? left?.ref;
}

/** @type {Listing[]} */
const listings = await (await fetch("/api/profiles")).json();
const models = listings.flatMap(({ items }) => items).filter((m) => m.kind !== "dataset" && m.env);
const query = new URLSearchParams(location.search);
let unknown;
for (const { name, select, colour } of sides) {
  for (const label of new Set(models.map(({ game }) => game).sort())) {
    const options = models.filter(({ game }) => game === label).map(({ ref }) => new Option(ref));
    select.append(html("optgroup", { label }, ...options));
  }
  const usual = name === "left" ? "gallery/pong-tree" : rivalOfLeft(models);
  const wanted = query.get(name) ?? usual;
  const isKnown = models.some(({ ref }) => ref === wanted);
  if (!isKnown) unknown = wanted;
  select.value = (isKnown ? wanted : usual) ?? "";
  byId(name).style.setProperty("--side", colour);
}
seed.value = query.get("seed") ?? "0";

const pace = () => (speed.value = `${usualSpeed(sides[0].player.now?.model)}`);
sides[0].select.addEventListener("change", async () => {
  const [left, right] = sides.map(({ select }) => models.find(({ ref }) => ref === select.value));
  if (left?.game !== right?.game) sides[1].select.value = rivalOfLeft(models) ?? "";
  if (await lineUp()) pace();
});
for (const control of [sides[1].select, seed]) control.addEventListener("change", lineUp);
byId("reset").addEventListener("click", lineUp);
byId("play").addEventListener("click", toggle);
if (await lineUp()) {
  pace();
  race();
}
if (unknown) notify(`There is no model “${unknown}” that plays a game. Choose one from the list.`);
