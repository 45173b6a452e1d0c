// Each edit that is in force has a chip, which undoes it.

/** @import { Interventions } from "../../shared/messages.js" */
/** @import { Panel } from "../context.js" */

import { byId, html } from "../../shared/dom.js";
import { withPair } from "../../shared/edits.js";
import { formatMove } from "../../shared/format.js";
import { heldChanges } from "../state/held-objects.js";

/** @type {Panel} */
export function mountActiveEdits({ player, watch }) {
  watch(["model", "tree", "activeEdits"], ({ model, tree, activeEdits }) => {
    const { action, mode, forced, erased, held } = activeEdits;
    /** @type {(text: string, undo: Partial<Interventions>) => HTMLElement} */
    const chip = (text, undo) => {
      const onclick = () => {
        player.edit(undo);
        byId("if-tab").focus();
      };
      const disabled = Boolean(model.recording);
      return html("button", { ariaLabel: `Undo: ${text}`, title: "Undo", onclick, disabled }, text);
    };
    const chips = [
      action !== null && chip(`You play ${formatMove(model, action)}`, { action: null }),
      mode && chip(`Mode ${mode}`, { mode: null }),
      erased.length > 0 && chip("Part of the picture is erased", { erased: [] }),
      ...forced.map(([node, right]) =>
        chip(`${tree?.title(node)} must say ${tree?.answer(right)}`, {
          forced: withPair(forced, node, undefined),
        }),
      ),
      ...heldChanges(model, held).map(({ text, without }) => chip(text, { held: without })),
    ];
    byId("changes").replaceChildren(...chips.filter((each) => each instanceof Element));
  });
}
