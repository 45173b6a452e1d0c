// The context is all that a panel of the Lab may reach: the store, and the commands they share.

/** @import { JobState } from "../shared/messages.js" */
/** @import { LabState } from "./lab-state.js" */

import { deepEqual } from "../shared/deep-equal.js";
import { byId, showMessage } from "../shared/dom.js";
import { failureOf, fetchJson } from "../shared/http.js";
import { Store } from "../shared/store.js";
import { isBusy } from "./lab-state.js";

/** @typedef {(context: LabContext) => void} LabPanel */
/** @typedef {ReturnType<typeof createLabContext>} LabContext */

const [BUSY_POLL_MS, IDLE_POLL_MS] = [600, 4000];

/** @param {string} chosenProfile */
export function createLabContext(chosenProfile) {
  /** @type {LabState} */
  const initial = { listings: [], chosenProfile, previews: {}, treeType: "", notice: "" };
  const store = new Store(initial);
  let polls = Promise.resolve();
  let timer = 0;

  async function refreshModels() {
    const listings = await fetchJson("GET /api/profiles");
    // Drawing the same lists again would take the focus away from them.
    if (!deepEqual(listings, store.state.listings)) store.set({ listings });
  }

  async function fetchJobs() {
    const jobs = await fetchJson("GET /api/jobs");
    /** @param {JobState} job */
    const isKnown = (job) =>
      store.state.jobs?.some(
        ({ id, state, ref }) => id === job.id && state === job.state && ref === job.ref,
      );
    // A card links to its job's model, which may be new or have a new name.
    if (jobs.some((job) => !isBusy(job) && !isKnown(job))) await refreshModels();
    store.set({ jobs });
  }

  /** Polls run one after another, so that an older answer never overwrites a newer one. */
  function refreshJobs() {
    polls = polls.then(async () => {
      const notice = await failureOf(fetchJobs());
      store.set({ notice });
      clearTimeout(timer);
      timer = setTimeout(
        refreshJobs,
        !notice && store.state.jobs?.some(isBusy) ? BUSY_POLL_MS : IDLE_POLL_MS,
      );
    });
    return polls;
  }

  /**
   * The new job comes into view. If it is refused, the verb's tab says why.
   * @param {string} verb
   * @param {Promise<JobState>} request
   */
  async function startJob(verb, request) {
    const failure = await failureOf(request);
    showMessage(byId(verb).querySelector(".problem"), failure);
    if (failure) return;
    await refreshJobs();
    byId("jobs").scrollTop = 0;
    byId("jobs-title").scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {string} verb
   * @param {string} [ref] The form's source is set to this model.
   */
  function openForm(verb, ref) {
    store.set({ verb });
    const source = document.getElementById(`${verb}-source`);
    if (ref && source) Object.assign(source, { value: ref }).focus();
    source?.dispatchEvent(new Event("input", { bubbles: true }));
  }

  return { store, refreshModels, refreshJobs, startJob, openForm };
}
