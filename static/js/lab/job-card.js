// A card shows a job's progress, its curves and its log, and what to do next.

/** @import { JobState } from "../shared/messages.js" */
/** @import { LabContext } from "./context.js" */

import { html, setText, showMessage, svg } from "../shared/dom.js";
import { formatScore } from "../shared/format.js";
import { failureOf, fetchJson } from "../shared/http.js";
import { singlePress } from "../shared/single-press.js";
import { encodePath, viewerUrl } from "../shared/urls.js";
import { confirmThen } from "./confirm-dialog.js";
import { findModel, isBusy } from "./lab-state.js";

/** @type {Partial<Record<JobState["state"], string>>} */
const BADGES = { done: "passed", failed: "failed", interrupted: "failed" };

export class JobCard {
  #context;
  #shownOutcome = "";
  #title = html("h3", {});
  #badge = html("span", {});
  #bar = html("progress", { ariaLabel: "Progress" });
  #doing = html("p", { className: "muted" });
  #curves = html("div", {});
  #message = html("div", { className: "says", role: "status" });
  #refusal = html("p", { className: "problem", role: "alert" });
  #report = html("pre", { className: "findings", tabIndex: 0 });
  #buttons = html("div", { className: "tools" });
  #log = html("pre", { tabIndex: 0 });

  /** @param {LabContext} context */
  constructor(context) {
    this.#context = context;
    this.element = html(
      "li",
      { className: "job" },
      html("header", {}, this.#title, this.#badge),
      ...[this.#bar, this.#doing, this.#curves, this.#report, this.#message, this.#buttons],
      html("details", {}, html("summary", {}, "Log"), this.#log),
    );
  }

  /** @param {JobState} job */
  show(job) {
    const { state, task, done, total, note } = job;
    setText(this.#title, job.title);
    this.#bar.hidden = state !== "running";
    this.#doing.hidden = this.#bar.hidden && !(job.resume && task);
    if (task) Object.assign(this.#bar, { max: total, value: done });
    const count = `${done.toLocaleString("en")} of ${total.toLocaleString("en")}`;
    setText(this.#doing, task ? [task, count, note].filter(Boolean).join(" · ") : "Starting…");
    setText(this.#log, job.log || "Nothing is logged.");
    const lines = Object.entries(job.curves).filter(([, points]) => points.length > 1);
    this.#curves.replaceChildren(...lines.map(([measure, points]) => curve(measure, points)));
    this.#curves.hidden = !lines.length;
    const outcome = JSON.stringify([state, job.ref, job.study, job.files, job.resume]);
    if (outcome !== this.#shownOutcome) this.#showOutcome(job);
    this.#shownOutcome = outcome;
  }

  /** @param {JobState} job */
  #showOutcome(job) {
    const { state, fault, files, message, resume } = job;
    const look = fault ? "failed" : (BADGES[state] ?? "");
    Object.assign(this.#badge, { textContent: fault || state, className: `badge ${look}` });
    showMessage(this.#report, job.report);
    const paragraphs = [files, ...`${message} ${resume}`.trim().split("\n")].filter(Boolean);
    this.#message.replaceChildren(
      ...paragraphs.map((text) => {
        const isCause = state === "failed" && text !== files;
        const className = isCause ? "problem" : text.startsWith("Warning: ") ? "doubt" : "";
        return html("p", { className }, `${text} `);
      }),
    );
    this.#buttons.replaceChildren(...nextSteps(job, this.#context), ...this.#ownButtons(job));
  }

  /** @param {JobState} job */
  #ownButtons(job) {
    const { id, title } = job;
    const { refreshJobs } = this.#context;
    const end = () => fetchJson("DELETE /api/jobs/{id}", { id }).finally(refreshJobs);
    /**
     * @param {string} text
     * @param {string} className
     * @param {() => Promise<unknown>} act
     */
    const button = (text, className, act) => {
      const onclick = singlePress(async () => {
        this.#refusal.textContent = await failureOf(act());
        if (this.#refusal.textContent) this.#message.append(this.#refusal);
      });
      return html("button", { className, onclick }, text);
    };
    if (isBusy(job)) return [button("Cancel", "", end)];
    if (!job.resume) return [button("Dismiss", "quiet", end)];
    const text = `“${title}” can then no longer be resumed.`;
    return [
      button("Resume", "primary", () =>
        fetchJson("POST /api/jobs/{id}", { id }).finally(refreshJobs),
      ),
      button("Discard…", "quiet", async () =>
        confirmThen({ title: "Discard this job?", text, button: "Discard" }, end),
      ),
    ];
  }
}

/**
 * @param {string} measure
 * @param {[number, number][]} points
 */
function curve(measure, points) {
  const values = points.map(([, value]) => value);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const [first, last] = [points[0][0], points[points.length - 1][0]];
  const places = points.map(([x, y]) => [
    (x - first) / (last - first),
    (high - y) / (high - low || 1),
  ]);
  const title = `The ${measure} in training, between ${formatScore(low)} and ${formatScore(high)}`;
  const frame = {
    viewBox: "-0.01 -0.1 1.02 1.2",
    preserveAspectRatio: "none",
    "aria-hidden": "true",
  };
  const picture = svg("svg", frame, svg("polyline", { points: places.join(" ") }));
  return html("div", {}, picture, html("small", { className: "muted" }, title));
}

/**
 * @param {JobState} job
 * @param {LabContext} context
 */
function nextSteps({ ref, study, rule }, { store, openForm }) {
  /**
   * @param {string} text
   * @param {string} href
   */
  const link = (text, href) => html("a", { className: "button", href }, text);
  if (study) return [link("Read the report", `/reports/${encodePath(study)}`)];
  const model = findModel(store.state.listings, ref);
  if (!model) return [];
  if (rule) return [link("See the counterexample", viewerUrl(model.ref, { id: model.id, rule }))];
  /**
   * @param {string} text
   * @param {string} verb
   */
  const form = (text, verb) => html("button", { onclick: () => openForm(verb, model.ref) }, text);
  if (model.kind === "dataset") {
    const isLog = "imported" in model.settings && !model.image_size;
    return [...(isLog ? [form("Explain it", "explain")] : []), form("Distil it", "distill")];
  }
  const watch = link("Watch it play", viewerUrl(model.ref, { id: model.id }));
  if (model.image_size) return [watch, form("Score it", "evaluate")];
  if (model.kind === "tree") return [watch, form("Audit it", "audit")];
  return [form("Explain it", "explain"), form("Record it", "generate"), watch];
}
