// What saves, removes or downloads must happen once, however often its control is pressed.

/**
 * The returned listener ignores the second click of a double click, a held key, and any press
 * while the action is still under way.
 * @param {() => unknown} action
 * @returns {(event?: Event) => Promise<void>}
 */
export function singlePress(action) {
  let isBusy = false;
  return async (event) => {
    // A form's button that has been served here must not submit the form as well.
    event?.preventDefault();
    const isRepeat =
      (event instanceof MouseEvent && event.detail > 1) ||
      (event instanceof KeyboardEvent && event.repeat);
    if (isBusy || isRepeat) return;
    isBusy = true;
    try {
      await action();
    } finally {
      isBusy = false;
    }
  };
}
