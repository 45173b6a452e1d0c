// A request that fails is noted in the store, for the page to report it and offer another try.

/** @import { Store } from "../../shared/store.js" */
/** @import { ViewerState } from "./viewer-state.js" */

import { inTime } from "../../shared/failures.js";

/** @param {Store<ViewerState>} store */
export function createRetrying(store) {
  /**
   * There is no reply if the request fails.
   * @template Reply
   * @param {string} what This sentence says what is missing then.
   * @param {() => Promise<Reply>} request
   * @param {() => unknown} retry
   */
  return async (what, request, retry) => {
    const others = () => store.state.failures.filter((failure) => failure.what !== what);
    try {
      const reply = await inTime(request());
      if (others().length < store.state.failures.length) store.set({ failures: others() });
      return reply;
    } catch (error) {
      const reason = /** @type {Error} */ (error).message;
      store.set({ failures: [...others(), { what, reason, retry }] });
      return undefined;
    }
  };
}
