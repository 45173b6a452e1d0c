// The Lab page.

import { byId } from "./dom.js";
import { openForm, orderIn } from "./lab-forms.js";
import { refreshJobs } from "./lab-jobs.js";
import { refreshModels } from "./lab-models.js";
import { keepPreview } from "./lab-preview.js";
import { attempt, request } from "./lab-requests.js";
import { takeUploads } from "./lab-uploads.js";

function showNewJob() {
  refreshJobs();
  byId("jobs-title").scrollIntoView({ block: "nearest" });
}

for (const form of document.querySelector("main")?.querySelectorAll("form") ?? []) {
  keepPreview(form);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const start = () => request("POST", "/api/jobs", orderIn(form));
    if (await attempt(form.querySelector(".problem"), start)) showNewJob();
  });
  // A browser cannot point at a wrong value that is folded away.
  form.addEventListener(
    "invalid",
    () => form.querySelector("details")?.toggleAttribute("open", true),
    true,
  );
}

await attempt(byId("notice"), refreshModels);
takeUploads(showNewJob);
openForm(location.hash.slice(1));
addEventListener("hashchange", () => openForm(location.hash.slice(1)));
refreshJobs();
