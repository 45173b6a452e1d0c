// At each stop, the tour points at an element, says a few words, and may work the viewer.

/** @import { ViewerContext } from "./context.js" */
/** @import { LoadedState } from "./state/viewer-state.js" */

/** @typedef {{at: string, title: string, text: string, act?: () => void}} TourStop */

/** What a tree sees decides where its questions are shown, and what a visitor can change. */
const SIGHTS = {
  pixels: {
    at: "game",
    inside:
      "The first question now lies over the picture. What it finds under blue speaks for no, and under amber for yes. It adds all that up, and the stronger side wins.",
    change: "erase a part of the picture",
  },
  objects: {
    at: "game",
    inside:
      "The first question is now drawn on the game. The green dot is what it measures, and the dashed line is its limit. On the amber side the answer is yes, and on the blue side no.",
    change: "drag a boxed object on the game",
  },
  features: {
    at: "brain",
    inside:
      "Each question adds up a few measurements, and asks whether the sum is above a number. The dot under it is that sum right now: on the amber side the answer is yes, and on the blue side no.",
    change: "drag a measurement",
  },
};

/**
 * @param {LoadedState} state
 * @param {ViewerContext} context
 * @returns {TourStop[]}
 */
export function tourStops({ model, tree }, { store, player, openTab, selectNode }) {
  const { summary, images, pixels, recording } = model;
  const move = images ? "answer" : "move";
  const learnt = summary.refined
    ? "It was shaped by its own score, so it may play unlike its oracle, a large neural network."
    : "It learnt from a large neural network, its oracle, whose reasons nobody can read.";
  const { at, inside, change } =
    SIGHTS[summary.objects ? "objects" : pixels ? "pixels" : "features"];
  return [
    {
      at: "game",
      title: images ? "A tree reads these pictures" : `A tree is playing ${summary.game}`,
      text: `A small decision tree picks every ${move}, live. ${images ? "It sees only the ink." : learnt}`,
      act: () => store.state.isPlaying || player.play(),
    },
    {
      at: "brain",
      title: "It asks a few questions",
      text: `Each box is a question, and its answer is yes or no. The tree starts at the top, follows its answers down the red path, and ends at one of ${summary.leaves} leaves, which picks the ${move}.`,
    },
    {
      at: "sentence",
      title: `Every ${move} has a reason`,
      text: "The game is paused. This sentence is the red path in words, and there is nothing more to the decision.",
      act: () => player.pause(),
    },
    {
      at,
      title: "Inside a question",
      text: `${inside} Click any box to look into it.`,
      act: () => {
        openTab("why");
        selectNode(tree ? 0 : undefined);
      },
    },
    ...(images
      ? []
      : [
          {
            at: "timeline",
            title: "Go to any moment",
            text: "This is the whole game. Drag along it, or click a mark: lost lives, rewards and close calls are found for you.",
            act: () => selectNode(undefined),
          },
        ]),
    ...(recording
      ? []
      : [
          {
            at: "inspector",
            title: "Now you try",
            text: `Force an answer, ${change}${images ? "" : " or take the controls"}, and watch the path change. You cannot break anything.`,
            act: () => openTab("if"),
          },
        ]),
  ];
}
