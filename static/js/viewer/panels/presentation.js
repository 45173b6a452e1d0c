// A presentation plays a slideshow in large type, for a room.

/** @import { Bookmark } from "../../shared/messages.js" */
/** @import { Panel } from "../context.js" */

import { byId } from "../../shared/dom.js";
import { isAtEnd } from "../../shared/episode-player.js";
import { sleep } from "../../shared/sleep.js";
import { bookmarkSlides, startSlideshow } from "../state/slideshow.js";

const [LEAD_IN_SECONDS, HOLD_SECONDS, TREE_SECONDS] = [3, 6, 25];

/** @type {Panel} */
export function mountPresentation({ store, player, load, visit, addShortcuts }) {
  const chooser = byId("present", HTMLDialogElement);
  let wasPresenting = false;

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
    });
    store.flush();
  }

  function stop() {
    store.set({ slideshow: undefined });
    player.pause();
    store.flush();
    byId("start-presenting").focus();
  }

  /**
   * The game plays up to the bookmark, and rests there. The result says whether to go on.
   * @param {Bookmark} bookmark
   * @param {() => boolean} isCurrent
   */
  async function playBookmark(bookmark, isCurrent) {
    const lead = store.state.model?.images ? 0 : LEAD_IN_SECONDS * store.state.stepsPerSecond;
    await visit({ ...bookmark, step: Math.max(0, bookmark.step - lead) });
    if (isCurrent() && (store.state.frame?.step ?? 0) < bookmark.step)
      await player.play(bookmark.step);
    await sleep(1000 * HOLD_SECONDS);
    // A speaker who pauses, or plays on, has the floor until the next slide is asked for.
    return store.state.frame?.step === bookmark.step;
  }

  /**
   * The tree plays for a while, and for longer if the speaker has paused it.
   * @param {string} ref
   * @param {() => boolean} isCurrent
   */
  async function playTree(ref, isCurrent) {
    if (!(await load({ ref }, true))) return true;
    const end = performance.now() + 1000 * TREE_SECONDS;
    const isPaused = () => !store.state.isPlaying && !isAtEnd(store.state);
    while (isCurrent() && (performance.now() < end || isPaused())) {
      await sleep(1000);
      if (isCurrent() && isAtEnd(store.state)) player.play();
    }
    return true;
  }

  byId("start-presenting").addEventListener("click", offer);
  chooser.addEventListener("close", () => startSlideshow(store, chooser.returnValue));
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

  store.watch(["slideshow"], async ({ slideshow }) => {
    document.body.classList.toggle("presenting", Boolean(slideshow));
    if (slideshow && !wasPresenting) byId("slide-next").focus();
    wasPresenting = Boolean(slideshow);
    if (!slideshow) return;
    const { slides, index } = slideshow;
    const slide = slides[index];
    byId("slide-title").textContent = slide.title;
    byId("slide-count").textContent = `${index + 1} of ${slides.length}`;
    const isCurrent = () => store.state.slideshow === slideshow;
    const goesOn = await ("ref" in slide
      ? playTree(slide.ref, isCurrent)
      : playBookmark(slide.bookmark, isCurrent));
    if (goesOn && isCurrent()) turn(1);
  });
}
