// The timeline shows the whole game at a glance, with its marks and the handle that scrubs it.

/** @import { Panel } from "../context.js" */
/** @import { Branches } from "../state/branches.js" */
/** @import { TimelineMark } from "../state/timeline-marks.js" */
/** @import { LoadedState } from "../state/viewer-state.js" */
/** @import { Tree } from "../tree/tree.js" */

import { branchColour, GRAY } from "../../shared/colours.js";
import { byId, html } from "../../shared/dom.js";
import { rangeOf, TimeChart } from "../../shared/time-chart.js";
import { timelineSpan } from "../state/branches.js";
import { isLoaded } from "../state/viewer-state.js";

// The labels and the marks in timeline.css have the same shares of the height.
const [SCORE, CONFIDENCE, LEAF, ORACLE] = [
  { top: 0.02, height: 0.3 },
  { top: 0.36, height: 0.18 },
  { top: 0.58, height: 0.2 },
  { top: 0.82, height: 0.18 },
];
const REPAINT_MS = 400;

/** @type {Panel} */
export function mountTimeline({ store, watch, seek, visitMark }) {
  const canvas = byId("lanes", HTMLCanvasElement);
  const scrub = byId("scrub", HTMLInputElement);
  let isDragging = false;
  let isStale = true;
  let paintedAt = 0;
  let paintedUntil = 0;

  /** @param {LoadedState} state */
  function paint({ model, tree, frame, branches, timelineMarks }) {
    const [first, last] = timelineSpan(model, branches, frame.step);
    [isStale, paintedAt, paintedUntil] = [false, performance.now(), last];
    Object.assign(scrub, { min: first, max: last });
    byId("course").ariaBusy = `${!branches.current.outline.over}`;
    if (!model.images) paintChart(new TimeChart(canvas, last - first + 1), branches, tree);
    const pins = timelineMarks.map((mark) =>
      pinFor(mark, (mark.step - first) / (last - first), () => visitMark(mark)),
    );
    byId("marks").replaceChildren(...pins);
  }

  function update() {
    const { state } = store;
    if (!isLoaded(state)) return;
    // A game that plays brings another frame soon enough.
    const canWait = state.isPlaying && performance.now() < paintedAt + REPAINT_MS;
    if ((isStale || state.frame.step > paintedUntil) && !canWait) paint(state);
    if (!isDragging) scrub.value = `${state.frame.step}`;
  }

  function invalidate() {
    isStale = true;
    update();
  }

  scrub.addEventListener("input", () => seek(scrub.valueAsNumber));
  scrub.addEventListener("pointerdown", () => (isDragging = true));
  addEventListener("pointerup", () => (isDragging = false));
  new ResizeObserver(() => requestAnimationFrame(invalidate)).observe(canvas);
  watch(["model", "branches", "timelineMarks"], invalidate);
  watch(["frame", "isPlaying"], update);
}

/**
 * @param {TimeChart} chart
 * @param {Branches} branches
 * @param {Tree | undefined} tree
 */
function paintChart(chart, { all, current }, tree) {
  const { confidence, leaves, differs } = current.outline;
  const range = rangeOf(all.map(({ outline }) => outline.scores));
  for (const branch of [...all.filter((other) => other !== current), current]) {
    const width = branch === current ? 2 : 1;
    chart.curve(SCORE, branch.outline.scores, range, branchColour(branch.number), width);
  }
  const order = tree?.leavesUnder(0);
  const sure = order ? confidence.map((chance) => 2 * chance - 1) : confidence;
  chart.bars(CONFIDENCE, sure, `${GRAY}77`);
  const rowOf = new Map(order?.map((leaf, row) => [leaf, row]));
  const rows = order ? leaves.map((leaf) => rowOf.get(leaf) ?? 0) : [];
  chart.rows(LEAF, rows, rowOf.size, () => "#e5333faa");
  chart.bars(ORACLE, differs.map(Number), "#7c54d666");
}

/**
 * @param {TimelineMark} mark
 * @param {number} share The pin stands this far along the timeline.
 * @param {() => void} onPress
 */
function pinFor(mark, share, onPress) {
  const title = `${mark.title}, at step ${mark.step}`;
  const pin = html("button", { className: mark.kind, title, ariaLabel: title, tabIndex: -1 });
  pin.style.setProperty("--along", `${Math.min(100, 100 * share)}%`);
  // A pin may be drawn anew between the press and the release.
  pin.addEventListener("pointerdown", onPress);
  return pin;
}
