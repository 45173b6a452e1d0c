// The Lab page mounts its panels, fetches the stored models, and begins to poll the jobs.

/** @import { LabPanel } from "./context.js" */

import { byId, showMessage } from "../shared/dom.js";
import { failureOf } from "../shared/http.js";
import { createLabContext } from "./context.js";
import { mountForms } from "./forms.js";
import { mountJobList } from "./job-list.js";
import { mountLogColumns } from "./log-columns.js";
import { mountModelList } from "./model-list.js";
import { mountModelSelects } from "./model-selects.js";
import { mountProfiles } from "./profiles.js";
import { mountLabTabs } from "./tabs.js";
import { mountTreeType } from "./tree-type.js";
import { mountUploads } from "./uploads.js";
import { mountViewPreviews } from "./view-preview.js";

/** @type {LabPanel[]} */
const PANELS = [
  mountProfiles,
  mountModelList,
  mountTreeType,
  mountForms,
  mountViewPreviews,
  mountModelSelects,
  mountUploads,
  mountLogColumns,
  mountJobList,
  mountLabTabs,
];

const serversProfile = document.querySelector("main")?.dataset.profile ?? "";
const context = createLabContext(sessionStorage.getItem("profile") ?? serversProfile);
const { store } = context;
store.watch(["notice"], ({ notice }) => showMessage(byId("notice"), notice));
for (const mount of PANELS) mount(context);
store.set({ notice: await failureOf(context.refreshModels()) });
context.refreshJobs();
