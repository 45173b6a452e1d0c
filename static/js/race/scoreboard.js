// The scoreboard shows both screens, both scores over time, and who leads.

/** @import { Position } from "../shared/episode-player.js" */
/** @import { Store } from "../shared/store.js" */
/** @import { RaceState } from "./race-state.js" */

import { branchColour } from "../shared/colours.js";
import { byId, setText } from "../shared/dom.js";
import { formatMove, formatScore } from "../shared/format.js";
import { paintScreen, shapeStage } from "../shared/screen-canvas.js";
import { SketchLayer } from "../shared/sketch-layer.js";
import { rangeOf, TimeChart } from "../shared/time-chart.js";
import { viewerUrl } from "../shared/urls.js";
import { describeStanding, FEWEST_STEPS, isContest, SIDES } from "./race-state.js";

/** @param {Store<RaceState>} store */
export function mountScoreboard(store) {
  const colours = SIDES.map((_, index) => branchColour(index + 1));
  for (const [index, side] of SIDES.entries())
    byId(side).style.setProperty("--side", colours[index]);
  const layers = SIDES.map((side) => new SketchLayer(byId(`${side}-screen`)));

  store.watch(["positions", "scores"], (state) => {
    const { positions, scores } = state;
    if (!positions.length) return;
    for (const [index, side] of SIDES.entries()) showSide(side, positions[index]);
    for (const [index, layer] of layers.entries()) layer.show(positions[index].frame.sketch);
    const steps = Math.max(FEWEST_STEPS, ...scores.map(({ length }) => length));
    const chart = new TimeChart(byId("race-lanes", HTMLCanvasElement), steps);
    // Scores that cannot be compared share no scale, and each has a lane of its own.
    const isShared = isContest(positions);
    for (const [index, own] of scores.entries()) {
      const lane = isShared ? { top: 0.04, height: 0.92 } : { top: 0.04 + index / 2, height: 0.42 };
      chart.curve(lane, own, rangeOf(isShared ? scores : [own]), colours[index], 3);
    }
    setText(byId("standing"), describeStanding(state));
  });
}

/**
 * @param {string} side
 * @param {Position} position
 */
function showSide(side, { model, frame, picture }) {
  byId(`${side}-stage`).hidden = !picture;
  shapeStage(byId(`${side}-stage`), model);
  if (picture) paintScreen(byId(`${side}-screen`, HTMLCanvasElement), model, picture);
  setText(byId(`${side}-score`), formatScore(frame.score));
  setText(byId(`${side}-move`), frame.over ? "Game over" : formatMove(model, frame.action));
  const instant = { seed: `${frame.seed}`, step: `${frame.step}` };
  byId(`${side}-link`, HTMLAnchorElement).href = viewerUrl(model.summary.ref, instant);
}
