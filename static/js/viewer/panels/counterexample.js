// A note on the game says that this frame breaks a rule, and whether it comes from play.

/** @import { Panel } from "../context.js" */

import { byId, html, setText } from "../../shared/dom.js";
import { formatFeature } from "../../shared/format.js";
import { describeOrigin } from "../rule-words.js";
import { exactText } from "../state/quantities.js";

/** @type {Panel} */
export function mountCounterexample({ player, watch }) {
  byId("leave-breach").addEventListener("click", () => player.refresh());

  watch(["model", "tree", "frame", "shownBreach"], ({ model, tree, frame, shownBreach }) => {
    const at = shownBreach?.frame;
    const isHere =
      at?.checksum === frame.checksum && at.step === frame.step && at.seed === frame.seed;
    const isSupposed = Boolean(frame.supposed);
    byId("breach").hidden = !isHere;
    byId("workspace").classList.toggle("supposed", isSupposed);
    if (!isHere || !shownBreach || !tree) return;
    const { title, text } = describeOrigin(shownBreach.verdict, model);
    setText(byId("breach-title"), title);
    setText(byId("breach-text"), `It breaks “${shownBreach.verdict.rule}”. ${text}`);
    byId("leave-breach").hidden = byId("breach-state").hidden = !isSupposed;
    if (!isSupposed) return;
    const named = (/** @type {string} */ name) => shownBreach.verdict.rule.includes(name);
    const shown = tree.quantities.filter(
      ({ name, features }) => named(name) || features.some((feature) => tree.uses(feature)),
    );
    const rows = shown.flatMap((quantity) => [
      html("dt", {}, formatFeature(quantity)),
      html(
        "dd",
        {},
        exactText(quantity, frame.state) ??
          `${frame.state[quantity.features[0]]}`.replace("-", "−"),
      ),
    ]);
    byId("breach-state").replaceChildren(...rows);
  });
}
