/** @import { ViewerContext } from "./context.js" */

import { parseAddress } from "./state/address.js";
import { checkRule } from "./state/rule-checking.js";
import { startSlideshow } from "./state/slideshow.js";
import { isLoaded } from "./state/viewer-state.js";

/**
 * The viewer opens what a link names. If a part is wrong, it says so and still opens the model.
 * A link with no step starts playing.
 * @param {ViewerContext} context
 * @param {{search: string, hash: string}} url
 */
export async function openLink(context, url) {
  const { store, player, load, visit, toggleNode, openTab } = context;
  const { request, hasStep, node, not, check, overlay, present, rules } = parseAddress(url);
  if (overlay === "evidence") store.set({ overlay });
  if (request && !(await load(request, !hasStep && !request.clip && !rules.length))) {
    const { notice } = store.state;
    const { ref, clip, id } = request;
    if (await load({ ref, clip, id }, false)) store.set({ notice });
  } else if (isLoaded(store.state)) {
    const { model, frame, tree } = store.state;
    if (model.recording && !hasStep) await visit(model.recording.saved);
    else toggleNode(node);
    if (node !== undefined && !tree?.has(node)) {
      store.set({ notice: "This link names a node that the model lacks. Click one instead." });
    }
    if (not !== undefined) {
      store.set({ rival: not });
      if (!(await player.setExtras({ rival: not }))) store.set({ rival: undefined });
    }
    if (check !== undefined && check !== frame.checksum) {
      store.set({
        notice:
          "This is not the frame that the link was made at: the model or a library has changed since. A saved frame or episode keeps its pictures.",
      });
    }
    if (rules.length && !model.recording) openTab("rules");
    for (const rule of model.recording ? [] : rules) {
      const fault = await checkRule(context, rule);
      if (fault) store.set({ ruleFault: { rule, fault } });
    }
  }
  if (present) startSlideshow(store, present);
}
