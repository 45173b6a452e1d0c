// A presentation plays a slideshow in large type, for a room.

/** @import { Bookmark } from "../../shared/messages.js" */
/** @import { Panel } from "../context.js" */

import { byId, setText } from "../../shared/dom.js";
import { isAtEnd } from "../../shared/episode-player.js";
import { sleep } from "../../shared/sleep.js";
import { bookmarkSlides, startSlideshow } from "../state/slideshow.js";

const [LEAD_IN_SECONDS, HOLD_SECONDS, TREE_SECONDS] = [3, 6, 25];
const TICK_MS = 100;

/** @type {Panel} */
export function mountPresentation({ store, player, load, visit, addShortcuts }) {
  const [chooser, hold] = [byId("present", HTMLDialogElement), byId("slide-hold")];
  let wasPresenting = false;
  /** The show has set the game going since the slide began, or was last held. */
  let hasStarted = false;

  function offer() {
    chooser.returnValue = "";
    byId("present-bookmarks", HTMLButtonElement).disabled = !bookmarkSlides(store.state).length;
    chooser.showModal();
  }

  /** @param {number} direction */
  function turn(direction) {
    if (!store.state.slideshow) return;
    const { slides, index } = store.state.slideshow;
    store.set({
      slideshow: { slides, index: (index + direction + slides.length) % slides.length },
      isHeld: false,
    });
    store.flush();
  }

  function stop() {
    store.set({ slideshow: undefined, isHeld: false });
    player.pause();
    store.flush();
    byId("start-presenting").focus();
  }

  /**
   * The time does not run while the slide is held.
   * @param {number} seconds
   * @param {() => boolean} isCurrent
   * @param {() => boolean} tick It keeps the game going, and says whether this moment counts.
   */
  async function spend(seconds, isCurrent, tick) {
    let left = 1000 * seconds;
    hasStarted = false;
    while (isCurrent() && (left > 0 || store.state.isHeld)) {
      const [began, counts] = [performance.now(), !store.state.isHeld && tick()];
      await sleep(TICK_MS);
      if (counts && !store.state.isHeld) left -= performance.now() - began;
    }
  }

  /**
   * A speaker who stops the game, as by stepping through it, has the floor.
   * @param {number} until
   */
  function keepPlaying(until) {
    if (store.state.isPlaying) return;
    if (hasStarted) return store.set({ isHeld: true });
    hasStarted = true;
    player.play(until);
  }

  /**
   * The game plays up to the bookmark, and rests there.
   * @param {Bookmark} bookmark
   * @param {() => boolean} isCurrent
   */
  async function playBookmark(bookmark, isCurrent) {
    const lead = store.state.model?.images ? 0 : LEAD_IN_SECONDS * store.state.stepsPerSecond;
    await visit({ ...bookmark, step: Math.max(0, bookmark.step - lead) });
    /** @type {number | undefined} */
    let restingAt;
    await spend(HOLD_SECONDS, isCurrent, () => {
      const step = store.state.frame?.step ?? 0;
      if (step < bookmark.step && !isAtEnd(store.state)) {
        keepPlaying(bookmark.step);
        restingAt = undefined;
        return false;
      }
      // A step past the bookmark is the speaker's too, even if it comes before the next tick.
      if (hasStarted && step !== (restingAt ?? Math.min(step, bookmark.step)))
        store.set({ isHeld: true });
      [hasStarted, restingAt] = [true, step];
      return true;
    });
  }

  /**
   * A tree that cannot be loaded leaves its notice for a while.
   * @param {string} ref
   * @param {() => boolean} isCurrent
   */
  async function playTree(ref, isCurrent) {
    if (!(await load({ ref }, false))) return spend(HOLD_SECONDS, isCurrent, () => true);
    await spend(TREE_SECONDS, isCurrent, () => {
      // Neither the end of a game nor a refusal is the speaker's doing.
      if (isAtEnd(store.state) || store.state.notice) hasStarted = false;
      if (!store.state.notice) keepPlaying(Infinity);
      return true;
    });
  }

  byId("start-presenting").addEventListener("click", offer);
  chooser.addEventListener("close", () => startSlideshow(store, chooser.returnValue));
  hold.addEventListener("click", () => store.set({ isHeld: !store.state.isHeld }));
  byId("slide-next").addEventListener("click", () => turn(1));
  byId("slide-back").addEventListener("click", () => turn(-1));
  byId("stop-presenting").addEventListener("click", stop);
  addEventListener("keydown", ({ key }) => {
    if (!store.state.slideshow) return;
    if (key === "PageDown") turn(1);
    if (key === "PageUp") turn(-1);
    if (key === "Escape") stop();
  });
  addShortcuts({ key: "p", label: "P", does: "Present", run: offer });

  store.watch(["isHeld"], ({ isHeld }) => {
    setText(hold, isHeld ? "Go on" : "Hold");
    hold.classList.toggle("primary", isHeld);
    hasStarted = false;
    if (isHeld) player.pause();
  });
  store.watch(["slideshow"], async ({ slideshow }) => {
    document.body.classList.toggle("presenting", Boolean(slideshow));
    if (slideshow && !wasPresenting) hold.focus();
    wasPresenting = Boolean(slideshow);
    if (!slideshow) return;
    const { slides, index } = slideshow;
    const slide = slides[index];
    byId("slide-title").textContent = slide.title;
    byId("slide-count").textContent = `${index + 1} of ${slides.length}`;
    const isCurrent = () => store.state.slideshow === slideshow;
    await ("ref" in slide
      ? playTree(slide.ref, isCurrent)
      : playBookmark(slide.bookmark, isCurrent));
    if (isCurrent()) turn(1);
  });
}
