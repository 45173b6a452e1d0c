// A slider stays under the pointer that drags it, whatever its change makes appear above it.

/** @param {HTMLElement} tabs These hold the sliders, each in a panel that may scroll. */
export function steadySliders(tabs) {
  tabs.addEventListener("pointerdown", ({ target: slider }) => {
    if (!(slider instanceof HTMLInputElement) || slider.type !== "range") return;
    const panel = /** @type {HTMLElement} */ (slider.closest("[role=tabpanel]"));
    const [{ top }, end] = [slider.getBoundingClientRect(), new AbortController()];
    const drift = () => slider.getBoundingClientRect().top - top;
    // A short panel cannot scroll, so its content is shifted until the drag ends.
    let shift = 0;
    const changes = new MutationObserver(() => {
      if (slider.isConnected) shift -= drift();
      panel.style.setProperty("--shift", `${shift}px`);
      changes.takeRecords();
    });

    const release = () => {
      end.abort();
      changes.disconnect();
      panel.style.removeProperty("--shift");
      if (slider.isConnected) panel.scrollBy(0, drift());
    };

    changes.observe(document.body, { subtree: true, childList: true, attributes: true });
    for (const type of ["pointerup", "pointercancel"])
      addEventListener(type, release, { signal: end.signal });
  });
}
