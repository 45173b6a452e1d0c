// The list of jobs, kept up to date. Cards change in place, so focus and open logs stay.

/** @import { JobState } from "./messages.js" */

import { byId, html, setText, svg } from "./dom.js";
import { openForm } from "./lab-forms.js";
import { modelAt, refreshModels } from "./lab-models.js";
import { attempt, inPath, inViewer, request } from "./lab-requests.js";
import { spellScore } from "./wording.js";

const [BUSY_MS, IDLE_MS] = [600, 4000];
const BADGES = { done: "passed", failed: "failed", waiting: "", running: "", cancelled: "" };
/** @type {Map<string, Card>} */
const cards = new Map();
let timer = 0;

/** @param {JobState} job */
const isBusy = ({ state }) => state === "waiting" || state === "running";

class Card {
  state = "";
  #badge = html("span", {});
  #bar = html("progress", { ariaLabel: "Progress" });
  #doing = html("p", { className: "muted" });
  #curves = html("div", {});
  #message = html("p", { role: "status" });
  #buttons = html("div", { className: "tools" });
  #log = html("pre", { tabIndex: 0 });

  /** @param {JobState} job */
  constructor({ title }) {
    this.element = html(
      "li",
      { className: "job" },
      html("header", {}, html("h3", {}, title), this.#badge),
      ...[this.#bar, this.#doing, this.#curves, this.#message, this.#buttons],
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
    if (state === this.state) return;
    this.state = state;
    Object.assign(this.#badge, { textContent: state, className: `badge ${BADGES[state]}` });
    const saved = job.kind ? `Saved ${job.ref}. ` : "";
    Object.assign(this.#message, { textContent: saved + job.message });
    this.#message.hidden = !this.#message.textContent;
    this.#message.className = state === "failed" ? "problem" : "";
    const end = () => attempt(byId("notice"), () => request("DELETE", `/api/jobs/${job.id}`));
    const onclick = () => end().then(refreshJobs);
    const className = isBusy(job) ? "" : "quiet";
    const ending = html("button", { onclick, className }, isBusy(job) ? "Cancel" : "Dismiss");
    this.#buttons.replaceChildren(...nextSteps(job), ending);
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
  const title = `The ${measure} in training, between ${spellScore(low)} and ${spellScore(high)}`;
  const frame = {
    viewBox: "-0.01 -0.1 1.02 1.2",
    preserveAspectRatio: "none",
    "aria-hidden": "true",
  };
  const picture = svg("svg", frame, svg("polyline", { points: places.join(" ") }));
  return html("div", {}, picture, html("small", { className: "muted" }, title));
}

/** @param {JobState} job */
function nextSteps({ ref, study }) {
  /**
   * @param {string} text
   * @param {string} href
   */
  const link = (text, href) => html("a", { className: "button", href }, text);
  if (study) return [link("Read the report", `/reports/${inPath(study)}`)];
  const model = modelAt(ref ?? "");
  if (!model) return [];
  /**
   * @param {string} text
   * @param {string} verb
   */
  const form = (text, verb) => html("button", { onclick: () => openForm(verb, model.ref) }, text);
  if (model.kind === "dataset") return [form("Distil it", "distill")];
  const watch = link("Watch it play", inViewer(model.ref));
  if (model.image_size) return [watch, form("Score it", "evaluate")];
  if (model.kind === "tree") return [watch, form("Audit it", "audit")];
  return [form("Explain it", "explain"), form("Record it", "generate"), watch];
}

async function update() {
  /** @type {JobState[]} */
  const jobs = await request("GET", "/api/jobs");
  if (jobs.some((job) => !isBusy(job) && cards.get(job.id)?.state !== job.state)) {
    await refreshModels();
  }
  for (const [id, card] of cards) {
    if (jobs.some((job) => job.id === id)) continue;
    card.element.remove();
    cards.delete(id);
  }
  for (const job of jobs) {
    const card = cards.get(job.id) ?? new Card(job);
    if (!cards.has(job.id)) byId("jobs").prepend(card.element);
    cards.set(job.id, card);
    card.show(job);
  }
  byId("no-jobs").hidden = jobs.length > 0;
  return jobs.some(isBusy);
}

let updates = Promise.resolve();

/** One after another, so that an older answer never overwrites a newer. */
export function refreshJobs() {
  updates = updates.then(async () => {
    let busy = false;
    await attempt(byId("notice"), async () => (busy = await update()));
    clearTimeout(timer);
    timer = setTimeout(refreshJobs, busy ? BUSY_MS : IDLE_MS);
  });
}
