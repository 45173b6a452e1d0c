// The whole game at a glance: its lanes, its bookmarks, and the handle that scrubs it.

/** @import { Branches } from "./branches.js" */
/** @import { Desk } from "./desk.js" */
/** @import { Bookmark, Highlight, Outline } from "./messages.js" */
/** @import { Now } from "./player.js" */

import { branchColour, GRAY } from "./colours.js";
import { byId, html, setText } from "./dom.js";
import { same } from "./edits.js";
import { Lanes, rangeOf } from "./lanes.js";
import { usualSpeed } from "./wording.js";

/** @typedef {Omit<Highlight, "kind"> & {kind: string, bookmark?: Bookmark}} Mark */

// Shares of the height, which timeline.css gives to the labels and the marks too.
const [SCORE, SURE, LEAF, ORACLE] = [
  { top: 0.02, height: 0.3 },
  { top: 0.36, height: 0.18 },
  { top: 0.58, height: 0.2 },
  { top: 0.82, height: 0.18 },
];
const KINDS = {
  user: "Yours",
  life: "Lost lives",
  reward: "Rewards",
  close: "Close calls",
  differs: "Against the oracle",
};
const REPAINT_MS = 400;
const SLOW = { seconds: 4, share: 0.2 };

const canvas = byId("lanes", HTMLCanvasElement);
const scrub = byId("scrub", HTMLInputElement);
const jump = byId("jump", HTMLSelectElement);

export class Timeline {
  /** @type {Mark[]} */
  marks = [];
  #desk;
  #branches;
  /** @type {unknown[]} */
  #painted = [];
  #paintedAt = 0;
  #span = { first: 0, last: 1 };
  #isDragging = false;

  /**
   * @param {Desk} desk
   * @param {Branches} branches
   */
  constructor(desk, branches) {
    this.#desk = desk;
    this.#branches = branches;
    scrub.addEventListener("input", () => desk.seek(scrub.valueAsNumber));
    scrub.addEventListener("pointerdown", () => (this.#isDragging = true));
    addEventListener("pointerup", () => (this.#isDragging = false));
    jump.addEventListener("change", () => jump.value && this.#visit(this.marks[+jump.value]));
    byId("replay-slowly").addEventListener("click", () => this.#replaySlowly());
    new ResizeObserver(() => {
      this.#painted = [];
      desk.redraw();
    }).observe(canvas);
  }

  /** @param {1 | -1} direction */
  skip(direction) {
    const here = this.#desk.player.now?.frame.step ?? 0;
    const mark =
      direction > 0
        ? this.marks.find(({ step }) => step > here)
        : this.marks.findLast(({ step }) => step < here);
    if (mark) this.#visit(mark);
  }

  /** @param {Now} now */
  show(now) {
    const { all, current } = this.#branches;
    const { step } = now.frame;
    const shown = [now.model.marks, current, ...all.map(({ outline }) => outline)];
    const isStale = shown.some((part, i) => part !== this.#painted[i]) || step > this.#span.last;
    // A game that plays brings another frame soon enough.
    if (
      isStale &&
      !(this.#desk.player.playing && performance.now() < this.#paintedAt + REPAINT_MS)
    ) {
      [this.#painted, this.#paintedAt] = [shown, performance.now()];
      this.#paint(now);
    }
    this.#caption(now);
    if (!this.#isDragging) scrub.value = `${step}`;
    if (this.marks[+jump.value]?.step !== step) {
      const here = this.marks.findIndex((mark) => mark.step === step);
      jump.value = here < 0 ? "" : `${here}`;
    }
  }

  /**
   * At a lost life or a user's bookmark, the picture says what happens there.
   * @param {Now} now
   */
  #caption({ frame }) {
    const { playing, driver } = this.#desk.player;
    const here = this.marks.filter(
      ({ kind, step }) => step === frame.step && (kind === "user" || kind === "life"),
    );
    byId("moment").hidden = !here.length || playing || frame.over || Boolean(driver);
    setText(byId("moment-title"), here[0]?.title ?? "");
    const isLoss = here.some(({ kind }) => kind === "life");
    setText(byId("moment-hint"), isLoss ? "The cause lies a little earlier." : "");
  }

  async #replaySlowly() {
    const { player } = this.#desk;
    const [end, pace] = [player.now?.frame.step ?? 0, SLOW.share * usualSpeed(player.now?.model)];
    byId("play").focus({ preventScroll: true });
    await this.#desk.seek(Math.max(0, end - Math.round(SLOW.seconds * pace)));
    if ((player.now?.frame.step ?? end) < end) await player.play(end, pace);
  }

  /** @param {Now} now */
  #paint({ model, frame }) {
    const { all, current } = this.#branches;
    const { outline } = current;
    const first = model.recording?.first ?? 0;
    const last = Math.max(first + 1, frame.step, ...all.map(({ known }) => known - 1));
    this.#span = { first, last };
    Object.assign(scrub, { min: first, max: last });
    byId("course").ariaBusy = `${!outline.over}`;
    if (!model.images) this.#paintLanes(outline);

    const own = model.marks.bookmarks
      .filter(({ seed, step }) => seed === frame.seed && step >= first)
      .filter(({ edits }) => same(edits, current.edits))
      .map((bookmark) => ({ kind: "user", ...bookmark, bookmark }));
    const marks = [...own, ...outline.highlights].sort((a, b) => a.step - b.step);
    if (!same(marks, this.marks) || !jump.length) this.#list(marks);
    this.marks = marks;
    byId("marks").replaceChildren(...marks.map((mark) => this.#pin(mark)));
  }

  /** @param {Outline} outline */
  #paintLanes({ confidence, leaves, differs }) {
    const { all, current } = this.#branches;
    const lanes = new Lanes(canvas, this.#span.last - this.#span.first + 1);
    const range = rangeOf(all.map(({ outline }) => outline.scores));
    for (const branch of [...all.filter((other) => other !== current), current]) {
      const width = branch === current ? 2 : 1;
      lanes.curve(SCORE, branch.outline.scores, range, branchColour(branch.number), width);
    }
    const order = this.#desk.tree?.leavesUnder(0);
    const sure = order ? confidence.map((chance) => 2 * chance - 1) : confidence;
    lanes.bars(SURE, sure, `${GRAY}77`);
    const rowOf = new Map(order?.map((leaf, row) => [leaf, row]));
    const rows = order ? leaves.map((leaf) => rowOf.get(leaf) ?? 0) : [];
    lanes.rows(LEAF, rows, rowOf.size, "#e5333faa");
    lanes.bars(ORACLE, differs.map(Number), "#7c54d666");
  }

  /** @param {Mark[]} marks */
  #list(marks) {
    const groups = Object.entries(KINDS).map(([kind, label]) => {
      const options = marks.flatMap((mark, i) =>
        mark.kind === kind ? [new Option(`${mark.title} · step ${mark.step}`, `${i}`)] : [],
      );
      return html("optgroup", { label }, ...options);
    });
    const prompt = new Option("Jump to a bookmark…", "");
    jump.replaceChildren(prompt, ...groups.filter((group) => group.children.length));
  }

  /** @param {Mark} mark */
  #pin(mark) {
    const { first, last } = this.#span;
    const title = `${mark.title}, at step ${mark.step}`;
    const pin = html("button", { className: mark.kind, title, ariaLabel: title, tabIndex: -1 });
    pin.style.left = `${Math.min(100, (100 * (mark.step - first)) / (last - first))}%`;
    // A pin may be drawn anew between the press and the release.
    pin.addEventListener("pointerdown", () => this.#visit(mark));
    return pin;
  }

  /** @param {Mark} mark */
  #visit({ step, bookmark }) {
    this.#desk.seek(step);
    if (typeof bookmark?.node === "number") this.#desk.select(bookmark.node);
  }
}
