// The list has a card for each job. Cards change in place, so that the focus and open logs stay.

/** @import { LabPanel } from "./context.js" */

import { byId } from "../shared/dom.js";
import { JobCard } from "./job-card.js";

/** @type {LabPanel} */
export function mountJobList(context) {
  /** @type {Map<string, JobCard>} */
  const cards = new Map();
  context.store.watch(["jobs"], ({ jobs }) => {
    if (!jobs) return;
    for (const [id, card] of cards) {
      if (jobs.some((job) => job.id === id)) continue;
      card.element.remove();
      cards.delete(id);
    }
    for (const job of jobs) {
      const card = cards.get(job.id) ?? new JobCard(context);
      if (!cards.has(job.id)) byId("jobs").prepend(card.element);
      cards.set(job.id, card);
      card.show(job);
    }
    byId("no-jobs").hidden = jobs.length > 0;
  });
}
