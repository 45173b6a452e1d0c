// These buttons and keys play, step and rewind the game, and set its speed.

/** @import { Panel } from "../context.js" */

import { byId, setText } from "../../shared/dom.js";
import { isAtEnd } from "../../shared/episode-player.js";
import { neighbouringStep } from "../state/image-order.js";
import { nextMark } from "../state/timeline-marks.js";

/** @type {Panel} */
export function mountPlaybackControls({ store, player, watch, visitMark, addShortcuts }) {
  const speed = byId("speed", HTMLSelectElement);

  /** @type {(direction: 1 | -1, from?: number) => void} */
  const goToNeighbour = (direction, from) => {
    player.handBack();
    player.jump(({ model, frame }) =>
      neighbouringStep(model, from ?? frame.step, direction, store.state.onlyMistakes),
    );
  };
  function togglePlay() {
    const { slideshow, isHeld, isPlaying } = store.state;
    if (slideshow) store.set({ isHeld: !isHeld });
    else if (isPlaying) player.pause();
    else player.play();
  }
  const stepOn = () => player.step();
  const stepBack = () => goToNeighbour(-1);
  const restart = () => goToNeighbour(1, -1);
  /** @param {1 | -1} direction */
  const skip = (direction) =>
    visitMark(nextMark(store.state.timelineMarks, store.state.frame?.step ?? 0, direction));

  byId("play").addEventListener("click", togglePlay);
  byId("step").addEventListener("click", stepOn);
  byId("back").addEventListener("click", stepBack);
  byId("reset").addEventListener("click", restart);
  speed.addEventListener("change", () => store.set({ stepsPerSecond: Number(speed.value) }));
  addShortcuts(
    { key: " ", label: "Space", does: "Play or pause, or hold a slide", run: togglePlay },
    { key: "ArrowRight", label: "→", does: "One step on", run: stepOn },
    { key: "ArrowLeft", label: "←", does: "One step back", run: stepBack },
    { key: "]", label: "]", does: "The next bookmark", run: () => skip(1) },
    { key: "[", label: "[", does: "The bookmark before", run: () => skip(-1) },
    { key: "r", label: "R", does: "Reset the game", run: restart },
  );

  watch(["stepsPerSecond"], ({ stepsPerSecond }) => (speed.value = `${stepsPerSecond}`));
  watch(["model", "frame", "isPlaying"], (state) => {
    const again = state.model.recording ? "Again" : "Next game";
    setText(byId("play"), state.isPlaying ? "Pause" : isAtEnd(state) ? again : "Play");
  });
}
