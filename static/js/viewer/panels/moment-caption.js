// At a lost life or a user's bookmark, a caption says what happens and offers a slow replay.

/** @import { Panel } from "../context.js" */

import { byId, setText } from "../../shared/dom.js";
import { usualSpeed } from "../../shared/pace.js";

const SLOW_REPLAY = { seconds: 4, shareOfSpeed: 0.2 };

/** @type {Panel} */
export function mountMomentCaption({ store, player, watch, seek }) {
  byId("replay-slowly").addEventListener("click", async () => {
    const end = store.state.frame?.step ?? 0;
    const speed = SLOW_REPLAY.shareOfSpeed * usualSpeed(store.state.model);
    byId("play").focus({ preventScroll: true });
    await seek(Math.max(0, end - Math.round(SLOW_REPLAY.seconds * speed)));
    if ((store.state.frame?.step ?? end) < end) await player.play(end, speed);
  });

  watch(["timelineMarks", "frame", "isPlaying", "isManual"], (state) => {
    const { timelineMarks, frame, isPlaying, isManual } = state;
    const here = timelineMarks.filter(
      ({ kind, step }) => step === frame.step && (kind === "user" || kind === "life"),
    );
    byId("moment").hidden = !here.length || isPlaying || frame.over || isManual;
    setText(byId("moment-title"), here[0]?.title ?? "");
    const isLoss = here.some(({ kind }) => kind === "life");
    setText(byId("moment-hint"), isLoss ? "The cause lies a little earlier." : "");
  });
}
