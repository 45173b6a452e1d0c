// The page shows the parts that the model needs, and the headings that name it.

/** @import { Panel } from "../context.js" */

import { byId, setText } from "../../shared/dom.js";
import { describeModel } from "../descriptions.js";
import { hasTraits, traitsOf } from "../state/model-traits.js";

const [FEWEST_SENTENCE_LINES, MOST_SENTENCE_LINES] = [3, 5];

/** @type {Panel} */
export function mountPageLayout({ store, watch, isExported }) {
  store.watch(["isLoading"], ({ isLoading }) => {
    setText(byId("waiting-title"), isLoading ? "Loading…" : "Nothing is playing");
  });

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
    const lines = Math.min(
      Math.max(summary.depth ?? 0, FEWEST_SENTENCE_LINES),
      MOST_SENTENCE_LINES,
    );
    byId("workspace").style.setProperty("--sentence-lines", `${lines}`);
    byId("replay").hidden = !replay;
    byId("replay").textContent = `This steps through stored play. ${replay}`;
    byId("recording-title").textContent = recording?.saved.title ?? "";
  });
}
