// A card shows a job's progress, its curves and its log, and what to do next.

/** @import { JobState } from "../shared/messages.js" */
/** @import { LabContext } from "./context.js" */

import { html, setText, showMessage, svg } from "../shared/dom.js";
import { formatScore } from "../shared/format.js";
import { failureOf, fetchJson } from "../shared/http.js";
import { encodePath, viewerUrl } from "../shared/urls.js";
import { findModel, isBusy } from "./lab-state.js";

const BADGES = { done: "passed", failed: "failed", waiting: "", running: "", cancelled: "" };

export class JobCard {
  #context;
  #shownState = "";
  #badge = html("span", {});
  #bar = html("progress", { ariaLabel: "Progress" });
  #doing = html("p", { className: "muted" });
  #curves = html("div", {});
  #message = html("p", { role: "status" });
  #report = html("pre", { className: "findings", tabIndex: 0 });
  #buttons = html("div", { className: "tools" });
  #log = html("pre", { tabIndex: 0 });

  /**
   * @param {JobState} job
   * @param {LabContext} context
   */
  constructor({ title }, context) {
    this.#context = context;
    this.element = html(
      "li",
      { className: "job" },
      html("header", {}, html("h3", {}, title), this.#badge),
      ...[this.#bar, this.#doing, this.#curves, this.#report, this.#message, this.#buttons],
      html("details", {}, html("summary", {}, "Log"), this.#log),
    );
  }

  /** @param {JobState} job */
  show(job) {
    const { state, task, done, total, note } = job;
    this.#bar.hidden = this.#doing.hidden = state !== "running";
    if (task) Object.assign(this.#bar, { max: total, value: done });
    const count = `${done.toLocaleString("en")} of ${total.toLocaleString("en")}`;
    setText(this.#doing, task ? [task, count, note].filter(Boolean).join(" · ") : "Starting…");
    setText(this.#log, job.log || "Nothing is logged.");
    const lines = Object.entries(job.curves).filter(([, points]) => points.length > 1);
    this.#curves.replaceChildren(...lines.map(([measure, points]) => curve(measure, points)));
    this.#curves.hidden = !lines.length;
    if (state === this.#shownState) return;
    this.#shownState = state;
    const look = job.fault ? "failed" : BADGES[state];
    Object.assign(this.#badge, { textContent: job.fault || state, className: `badge ${look}` });
    showMessage(this.#report, job.report);
    const saved = job.kind ? `Saved ${job.ref}. ` : "";
    showMessage(this.#message, saved + job.message);
    this.#message.className = state === "failed" ? "problem" : "";
    const { store, refreshJobs } = this.#context;
    const onclick = async () => {
      store.set({ notice: await failureOf(fetchJson("DELETE /api/jobs/{id}", { id: job.id })) });
      refreshJobs();
    };
    const className = isBusy(job) ? "" : "quiet";
    const ending = html("button", { onclick, className }, isBusy(job) ? "Cancel" : "Dismiss");
    this.#buttons.replaceChildren(...nextSteps(job, this.#context), ending);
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
  if (rule) return [link("See the counterexample", viewerUrl(model.ref, { rule }))];
  /**
   * @param {string} text
   * @param {string} verb
   */
  const form = (text, verb) => html("button", { onclick: () => openForm(verb, model.ref) }, text);
  if (model.kind === "dataset") {
    const isLog = "imported" in model.settings && !model.image_size;
    return [...(isLog ? [form("Explain it", "explain")] : []), form("Distil it", "distill")];
  }
  const watch = link("Watch it play", viewerUrl(model.ref));
  if (model.image_size) return [watch, form("Score it", "evaluate")];
  if (model.kind === "tree") return [watch, form("Audit it", "audit")];
  return [form("Explain it", "explain"), form("Record it", "generate"), watch];
}
