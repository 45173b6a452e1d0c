// The page shows the parts that the model needs, and the headings that name it.

/** @import { Panel } from "../context.js" */

import { byId, setText } from "../../shared/dom.js";
import { describeModel } from "../descriptions.js";
import { hasTraits, traitsOf } from "../state/model-traits.js";

/** @type {Panel} */
export function mountPageLayout({ store, watch, isExported }) {
  store.watch(["isLoading"], ({ isLoading }) => {
    setText(byId("waiting-title"), isLoading ? "Loading…" : "Nothing is playing");
  });

  // On a narrow screen the game stays at the top, and what is scrolled to must clear it.
  const [game, sentence] = [byId("game"), byId("sentence")];
  new ResizeObserver(() =>
    document.documentElement.style.setProperty("--game-height", `${game.offsetHeight}px`),
  ).observe(game);

  // Plotly follows only the window, so its axes would leave their dots when a panel is resized.
  new ResizeObserver(() => dispatchEvent(new Event("resize"))).observe(byId("tree-states"));

  // A sentence that shrank again after a long one would make the tree jump at every step.
  const releaseSentence = () => sentence.style.removeProperty("--longest");
  new ResizeObserver(() => {
    const height = `${sentence.getBoundingClientRect().height}px`;
    sentence.style.setProperty("--longest", height);
  }).observe(sentence);
  let width = innerWidth;
  addEventListener("resize", () => {
    // A phone's address bar changes the height at every scroll.
    if (width !== innerWidth) releaseSentence();
    width = innerWidth;
  });
  store.watch(["modelId", "slideshow"], releaseSentence);

  watch(["model"], ({ model }) => {
    const { summary, pixels, images, recording, replay } = model;
    const traits = traitsOf(model, isExported);
    byId("waiting").hidden = true;
    byId("workspace").hidden = false;
    for (const part of document.querySelectorAll("[data-for]")) {
      part.toggleAttribute("hidden", !hasTraits(traits, part.getAttribute("data-for")));
    }
    document.title = `${recording?.saved.title || summary.game} · Graybox`;
    const by = `${images ? "read" : "played"} by ${model.tree ? "a tree" : "its oracle"}`;
    byId("title").textContent = `${summary.game}, ${by}`;
    byId("subtitle").textContent = describeModel(model);
    byId("screens").classList.toggle("pair", Boolean(images && !recording));
    const seen = summary.objects ? "objects" : "features";
    const pictured = summary.picture_size ? "pictures" : "atari";
    byId("workspace").dataset.sees = images ? "images" : pixels ? pictured : seen;
    byId("replay").hidden = !replay;
    byId("replay").textContent = `This steps through stored play. ${replay}`;
    byId("recording-title").textContent = recording?.saved.title ?? "";
  });
}
