// Large type for a room: the model's bookmarks, or the gallery's trees, one after another.

/** @import { Desk } from "./desk.js" */
/** @import { Bookmark, Summary } from "./messages.js" */
/** @import { Timeline } from "./timeline.js" */

import { byId } from "./dom.js";

/** @typedef {{title: string, play: (isOn: () => boolean) => Promise<unknown>}} Slide */

const [LEAD_IN_SECONDS, HOLD_SECONDS, EXHIBIT_SECONDS] = [3, 6, 25];
const chooser = byId("present", HTMLDialogElement);

export class Presenting {
  #desk;
  #timeline;
  /** @type {Slide[]} */
  #slides = [];
  #at = 0;
  #run = 0;

  /**
   * @param {Desk} desk
   * @param {Timeline} timeline
   */
  constructor(desk, timeline) {
    this.#desk = desk;
    this.#timeline = timeline;
    byId("start-presenting").addEventListener("click", () => this.offer());
    chooser.addEventListener("close", () => this.start(chooser.returnValue));
    byId("slide-next").addEventListener("click", () => this.#go(this.#at + 1));
    byId("slide-back").addEventListener("click", () => this.#go(this.#at - 1));
    byId("stop-presenting").addEventListener("click", () => this.stop());
    addEventListener("keydown", (event) => {
      const way = { PageDown: 1, PageUp: -1 }[event.key];
      if (!this.#slides.length) return;
      if (way) this.#go(this.#at + way);
      if (event.key === "Escape") this.stop();
    });
  }

  offer() {
    chooser.returnValue = "";
    byId("present-bookmarks", HTMLButtonElement).disabled = !this.#bookmarks().length;
    chooser.showModal();
  }

  /** @param {string} what `bookmarks` or `gallery`. */
  async start(what) {
    const bookmarks = what === "bookmarks" ? this.#bookmarks() : [];
    /** @type {{tree: Summary}[]} */
    const exhibits = what === "gallery" ? await (await fetch("/api/gallery")).json() : [];
    this.#slides = [
      ...bookmarks.map((bookmark) => this.#slideOf(bookmark)),
      ...exhibits.map(({ tree }) => this.#exhibit(tree)),
    ];
    if (!this.#slides.length) return;
    document.body.classList.add("presenting");
    byId("slide-next").focus();
    this.#go(0);
  }

  stop() {
    this.#slides = [];
    this.#run += 1;
    this.#desk.player.pause();
    document.body.classList.remove("presenting");
    byId("start-presenting").focus();
  }

  /** The user's own, or else those that were found in this game. */
  #bookmarks() {
    const { now } = this.#desk.player;
    if (!now) return [];
    const { seed } = now.frame;
    const { marks } = this.#timeline;
    const events = marks.filter(({ kind }) => kind === "life" || kind === "reward");
    const found = (events.length ? events : marks).map(({ title, step }) => {
      return { title, seed, step, edits: now.edits, node: null };
    });
    const own = now.model.recording?.clip ? [] : now.model.marks.bookmarks;
    return own.length ? own : found;
  }

  /**
   * It plays up to the bookmark, and rests there.
   * @param {Bookmark} bookmark
   * @returns {Slide}
   */
  #slideOf(bookmark) {
    const { player } = this.#desk;
    const lead = player.now?.model.images ? 0 : LEAD_IN_SECONDS * player.stepsPerSecond;
    return {
      title: bookmark.title,
      play: async (isOn) => {
        await this.#desk.visit({ ...bookmark, step: Math.max(0, bookmark.step - lead) });
        const isBefore = () => (player.now?.frame.step ?? 0) < bookmark.step;
        if (isOn() && isBefore()) await player.play(bookmark.step);
        await rest(HOLD_SECONDS);
        // A speaker who pauses, or plays on, has the floor until the next slide is asked for.
        return player.now?.frame.step === bookmark.step;
      },
    };
  }

  /**
   * @param {Summary} tree
   * @returns {Slide}
   */
  #exhibit({ ref, game, leaves }) {
    const { player } = this.#desk;
    return {
      title: `${game}, by a tree of ${leaves} leaves`,
      play: async (isOn) => {
        if (!(await this.#desk.load({ ref }, true))) return true;
        const end = performance.now() + 1000 * EXHIBIT_SECONDS;
        while (isOn() && (performance.now() < end || !(player.playing || player.isAtEnd))) {
          await rest(1);
          if (isOn() && player.isAtEnd) player.play();
        }
        return true;
      },
    };
  }

  /** @param {number} index */
  async #go(index) {
    const [run, count] = [++this.#run, this.#slides.length];
    this.#at = (index + count) % count;
    const { title, play } = this.#slides[this.#at];
    byId("slide-title").textContent = title;
    byId("slide-count").textContent = `${this.#at + 1} of ${count}`;
    const goesOn = await play(() => run === this.#run);
    if (goesOn && run === this.#run) this.#go(this.#at + 1);
  }
}

/** @param {number} seconds */
const rest = (seconds) => new Promise((wake) => setTimeout(wake, 1000 * seconds));
