// The chosen question has its caption. While the server measures the captions, the page waits.

/** @import { Panel } from "../context.js" */

import { byId, setText, showMessage } from "../../shared/dom.js";
import { sleep } from "../../shared/sleep.js";

const POLL_MS = 1500;

/** @type {Panel} */
export function mountMapCaptions({ store, player, watch, isExported }) {
  const chosen = byId("chosen-caption");
  const [title, account] = chosen.children;

  watch(["captions", "node"], ({ captions, node }) => {
    const caption = node === undefined ? undefined : captions[node];
    chosen.hidden = !caption;
    if (!caption) return;
    setText(title, caption.figures ? `Roughly: ${caption.title}` : `${caption.title}.`);
    setText(account, caption.account);
  });

  watch(["reading"], ({ reading }) => {
    let note = reading?.note && `Its maps have no captions. ${reading.note}`;
    if (reading?.is_pending) {
      note = isExported ? "" : `Captions are on their way. ${reading.note || "Starting"}…`;
    }
    showMessage(byId("reading-note"), note ?? "");
  });

  // The server stops measuring when no tab asks any more.
  watch(["model"], async ({ model }) => {
    const isWaiting = () => store.state.model === model && store.state.reading?.is_pending;
    while (!isExported && isWaiting()) {
      await sleep(POLL_MS);
      const reading = await player.ask("captions", () => (isWaiting() ? null : undefined));
      if (!reading || !isWaiting()) continue;
      store.set({ reading });
      if (!reading.is_pending) await player.refresh();
    }
  });
}
