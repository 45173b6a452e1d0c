// A short walk through the page, on whatever model is playing.

/** @import { Desk } from "./desk.js" */
/** @import { Model } from "./messages.js" */

import { byId } from "./dom.js";
import { openTab } from "./tabs.js";

/** @typedef {{at: string, title: string, text: string, act?: () => void}} Stop */

const card = byId("tour");
const GAP = 12;

export class Tour {
  #desk;
  /** @type {Stop[]} */
  #stops = [];
  #at = 0;

  /** @param {Desk} desk */
  constructor(desk) {
    this.#desk = desk;
    byId("start-tour").addEventListener("click", () => this.#start());
    byId("tour-next").addEventListener("click", () => this.#go(this.#at + 1));
    byId("tour-back").addEventListener("click", () => this.#go(this.#at - 1));
    byId("tour-close").addEventListener("click", () => this.#go(-1));
    card.addEventListener("keydown", ({ key }) => key === "Escape" && this.#go(-1));
  }

  #start() {
    const model = this.#desk.player.now?.model;
    if (!model) return;
    this.#stops = stopsFor(model, this.#desk).filter(({ at }) => byId(at).checkVisibility());
    this.#go(0);
  }

  /** @param {number} index Outside the stops, the tour ends. */
  #go(index) {
    const stop = this.#stops[index];
    this.#at = index;
    document.querySelector(".toured")?.classList.remove("toured");
    card.hidden = !stop;
    if (!stop) return byId("start-tour").focus();
    stop.act?.();
    byId("tour-title").textContent = stop.title;
    byId("tour-text").textContent = stop.text;
    byId("tour-count").textContent = `${index + 1} of ${this.#stops.length}`;
    byId("tour-next").textContent = index + 1 < this.#stops.length ? "Next" : "Done";
    byId("tour-back").hidden = !index;
    const target = byId(stop.at);
    target.classList.add("toured");
    target.scrollIntoView({ block: "start" });
    placeBeside(target.getBoundingClientRect());
    byId("tour-next").focus({ preventScroll: true });
  }
}

/**
 * To one side if there is room, and else at the foot of the window.
 * @param {DOMRect} target
 */
function placeBeside({ left, right, top }) {
  const { offsetWidth: width, offsetHeight: height } = card;
  const x = [right + GAP, left - width - GAP].find((at) => at > 0 && at + width < innerWidth);
  const lowest = innerHeight - height - GAP;
  // To the right, the top of the window is the game's.
  const y = x === undefined || x > right ? lowest : Math.min(top, lowest);
  card.style.translate = `${x ?? (innerWidth - width) / 2}px ${y}px`;
}

/**
 * @param {Model} model
 * @param {Desk} desk
 * @returns {Stop[]}
 */
function stopsFor({ summary, images, pixels, recording }, desk) {
  const { player, tree } = desk;
  const move = images ? "answer" : "move";
  const learnt =
    "It learnt from a large neural network, its oracle, whose reasons nobody can read.";
  const inside = pixels
    ? "The first question now lies over the picture. Whatever is bright on blue pushes it left, and on amber right. It adds all that up, and the stronger side wins."
    : "Each question adds up a few measurements, and asks whether the sum is above a number. The dot under it is that sum right now.";
  return [
    {
      at: "game",
      title: images ? "A tree reads these pictures" : `Nobody is playing ${summary.game}`,
      text: `A small decision tree picks every ${move}, live. ${images ? "It sees only the ink." : learnt}`,
      act: () => player.playing || player.play(),
    },
    {
      at: "brain",
      title: "It asks a few questions",
      text: `Each box is a question with two answers. The tree starts at the top, follows its answers down the red path, and ends at one of ${summary.leaves} leaves, which picks the ${move}.`,
    },
    {
      at: "sentence",
      title: `Every ${move} has a reason`,
      text: "The game is paused. This sentence is the red path in words, and there is nothing more to the decision.",
      act: () => player.pause(),
    },
    {
      at: pixels ? "game" : "brain",
      title: "Inside a question",
      text: `${inside} Click any box to look into it.`,
      act: () => {
        openTab("why");
        desk.select(tree ? 0 : undefined);
      },
    },
    ...(images
      ? []
      : [
          {
            at: "timeline",
            title: "Go to any moment",
            text: "This is the whole game. Drag along it, or click a mark: lost lives, rewards and close calls are found for you.",
            act: () => desk.select(undefined),
          },
        ]),
    ...(recording
      ? []
      : [
          {
            at: "inspector",
            title: "Now you try",
            text: `Force an answer, ${pixels ? "erase a part of the picture" : "drag a measurement"}${images ? "" : " or take the controls"}, and watch the path change. You cannot break anything.`,
            act: () => openTab("if"),
          },
        ]),
  ];
}
