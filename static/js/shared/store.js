// A store holds a page's state, and tells each watcher when a part that it uses has changed.

/** @template {object} State */
export class Store {
  #state;
  #derive;
  #schedule;
  /** @type {{keys: (keyof State)[], listener: (state: State) => void, isDue: boolean}[]} */
  #watchers = [];
  #isScheduled = false;
  #isFlushing = false;

  /**
   * @param {State} initial
   * @param {object} [options]
   * @param {(next: State, previous: State) => State} [options.derive] This completes each change
   *   with what follows from it, before anyone can see the state.
   * @param {(flush: () => void) => void} [options.schedule] This says when the watchers run.
   *   By default they run at once.
   */
  constructor(initial, { derive = (next) => next, schedule = (flush) => flush() } = {}) {
    this.#state = initial;
    this.#derive = derive;
    this.#schedule = schedule;
  }

  /** @returns {Readonly<State>} */
  get state() {
    return this.#state;
  }

  /**
   * Values are compared by identity, so a caller replaces a value and never mutates it.
   * @param {Partial<State>} change
   */
  set(change) {
    const previous = this.#state;
    const next = this.#derive({ ...previous, ...change }, previous);
    this.#state = next;
    for (const watcher of this.#watchers) {
      watcher.isDue ||= watcher.keys.some((key) => !Object.is(next[key], previous[key]));
    }
    this.#requestFlush();
  }

  /**
   * The listener runs once at the start, and again after any of its keys has changed.
   * Its type holds only those keys, so the type checker finds one that was forgotten.
   * @template {keyof State} Key
   * @param {Key[]} keys
   * @param {(state: Pick<State, Key>) => void} listener
   */
  watch(keys, listener) {
    this.#watchers.push({ keys, listener, isDue: true });
    this.#requestFlush();
  }

  /** The due watchers run now, oldest first. Code that goes on to focus or measure needs that. */
  flush() {
    if (this.#isFlushing) return;
    this.#isFlushing = true;
    try {
      for (let watcher = this.#firstDue(); watcher; watcher = this.#firstDue()) {
        watcher.isDue = false;
        watcher.listener(this.#state);
      }
    } finally {
      this.#isFlushing = false;
    }
  }

  #firstDue() {
    return this.#watchers.find(({ isDue }) => isDue);
  }

  #requestFlush() {
    if (this.#isScheduled || this.#isFlushing || !this.#firstDue()) return;
    this.#isScheduled = true;
    this.#schedule(() => {
      this.#isScheduled = false;
      this.flush();
    });
  }
}
