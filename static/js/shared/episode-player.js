// The tab's session on the server: loading, stepping, playing, and resuming after a lost connection.

/** @import { Drawing, Edit, Frame, Instant, Load, Loaded, Meddling, Model, Watch } from "./messages.js" */

import { connect } from "./connection.js";
import { edited, same } from "./edits.js";

/**
 * @typedef {object} Listener
 * @property {(model: Model) => Promise<void>} onModel
 * @property {(model: Model, step: number) => number} nextImage
 * @property {() => void} onChange The frame, or whether it is playing.
 * @property {(message: string) => void} onNotice An empty message clears the last one.
 */

/** @typedef {{model: Model, frame: Frame, edits: Edit[], picture: ImageBitmap | undefined}} Now */

class Refused extends Error {}

export class Player {
  /** @type {Now | undefined} */
  now;
  playing = false;
  stepsPerSecond = 15;
  /** @type {(() => Meddling["action"]) | undefined} Gives each move, while a user has the controls. */
  driver;
  #connection;
  #listener;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #run = 0;
  #stepsWaiting = 0;
  /** @type {Watch} */
  #watch = { rival: null, oracle: false };
  /** @type {Partial<Meddling> | undefined} */
  #change;
  /** @type {number | undefined} */
  #sought;
  /** @type {Drawing | undefined} */
  #drawing;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
    const lost = () => listener.onNotice("The server is not answering. Trying again…");
    this.#connection = connect(lost, () => this.#resume());
  }

  get isAtEnd() {
    return Boolean(
      this.now?.frame.over || this.now?.frame.step === this.now?.model.recording?.last,
    );
  }

  /**
   * @param {Load} request
   * @param {boolean} thenPlay
   */
  async load(request, thenPlay) {
    const loaded = await this.#inTurn(async () => {
      /** @type {Loaded} */
      let { model, frame } = await this.#ask("load", request);
      if (model.summary.id !== this.now?.model.summary.id) this.#watch.rival = null;
      if (this.#watch.oracle || this.#watch.rival !== null) {
        frame = await this.#ask("watch", this.#watch);
      }
      await this.#listener.onModel(model);
      await this.#arrive(model, frame, model.recording?.saved.edits ?? request.edits ?? []);
      this.#listener.onNotice("");
      return true;
    });
    if (loaded) thenPlay ? this.play() : this.pause();
    return Boolean(loaded);
  }

  /** @param {Instant} instant Without edits, the same seed keeps its own. */
  async reset(instant) {
    if (await this.#move((now) => this.#go(now, instant))) this.#listener.onNotice("");
  }

  /**
   * Of many calls while the server is busy, as from a drag, only the last is sent.
   * @param {number} step
   */
  seek(step) {
    this.pause();
    this.#sought = step;
    return this.#move(async (now) => {
      const wanted = this.#sought;
      this.#sought = undefined;
      if (wanted !== undefined) await this.#go(now, { seed: now.frame.seed, step: wanted });
    });
  }

  /**
   * From the present step on. Changes gather while the server is busy.
   * @param {Partial<Meddling>} change
   */
  edit(change) {
    this.#change = { ...this.#change, ...change };
    return this.#move(async (now) => {
      const [gathered, { seed, step, label }] = [this.#change, now.frame];
      this.#change = undefined;
      if (!gathered) return;
      const edits = edited(now.edits, now.model.images ? 0 : step, gathered);
      const drawing = now.model.images && label === null ? this.#drawing : undefined;
      const frame = await this.#ask("reset", { seed, step, edits });
      await this.#arrive(now.model, drawing ? await this.#ask("draw", drawing) : frame, edits);
    });
  }

  /** @param {Partial<Watch>} change */
  watch(change) {
    if (same({ ...this.#watch, ...change }, this.#watch)) return;
    Object.assign(this.#watch, change);
    return this.#move((now) => this.#show(now, "watch", this.#watch));
  }

  /** @param {Drawing} drawing */
  draw(drawing) {
    this.#drawing = drawing;
    return this.#move((now) => this.#show(now, "draw", drawing));
  }

  /**
   * Any other event. The answer is missing if it was refused, and the user has then been told.
   * @param {string} event
   * @param {object | ((now: Now) => object | undefined)} message A function is asked in its turn.
   * @returns {Promise<any>}
   */
  request(event, message) {
    return this.#inTurn(async () => {
      if (!this.now || !this.#connection.connected) return undefined;
      const sent = typeof message === "function" ? message(this.now) : message;
      const reply = sent && (await this.#ask(event, sent));
      if (reply?.marks) {
        this.now.model.marks = reply.marks;
        await this.#arrive(this.now.model, reply.frame, this.now.edits);
      }
      return reply;
    });
  }

  /** @param {Meddling["action"]} [action] A user's move, as it was when it was pressed. */
  async step(action) {
    this.pause();
    // A held key must not leave a backlog that plays on after it is let go.
    if (this.#stepsWaiting > 30) return;
    this.#stepsWaiting += 1;
    await this.#move((now) => this.#advance(now, 1, action));
    this.#stepsWaiting -= 1;
  }

  /** @param {(now: Now) => number} to Asked in its turn, so that quick presses add up. */
  rewind(to) {
    this.pause();
    return this.#move((now) => this.#go(now, { seed: now.frame.seed, step: Math.max(0, to(now)) }));
  }

  pause() {
    this.playing = false;
    this.#run += 1;
    this.#listener.onChange();
  }

  /**
   * After a finished game, this plays the next seed. It ends when the playing does.
   * @param {number} [pace] In steps a second, if not the chosen speed.
   */
  async play(until = Infinity, pace = undefined) {
    if (!this.now) return;
    const run = ++this.#run;
    this.playing = true;
    this.#listener.onChange();
    if (this.isAtEnd) await this.reset({ seed: this.now.frame.seed + 1, step: 0 });
    let due = performance.now();
    while (run === this.#run) {
      // A tab that cannot draw every step keeps the pace by skipping frames.
      const period = 1000 / (pace ?? this.stepsPerSecond);
      const late = Math.max(0, Math.floor((performance.now() - due) / period));
      const steps = this.driver ? 1 : Math.min(1 + late, until - this.now.frame.step);
      const moved = await this.#move(async (now) => run === this.#run && this.#advance(now, steps));
      if (!moved || run !== this.#run) return;
      if (this.isAtEnd || this.now.frame.step >= until) return this.pause();
      // A late step is made up for, but a long stall is not.
      due = Math.max(due + steps * period, performance.now() - 100);
      const early = due - performance.now();
      if (early > 0) await new Promise((wake) => setTimeout(wake, early));
    }
  }

  #resume() {
    if (!this.now) return this.#listener.onNotice("");
    const { model, frame, edits } = this.now;
    const clip = model.recording?.clip;
    const source = clip ? { ref: clip, clip: true } : { ref: model.summary.ref, edits };
    this.load({ ...source, seed: frame.seed, step: frame.step }, this.playing);
  }

  /**
   * @param {Now} now
   * @param {number} steps
   * @param {Meddling["action"]} [action]
   */
  #advance(now, steps, action = this.driver?.()) {
    const { model, frame } = now;
    const step = model.images ? this.#listener.nextImage(model, frame.step) : frame.step + steps;
    const edits = action !== undefined && edited(now.edits, frame.step, { action });
    if (edits && !same(edits, now.edits)) return this.#go(now, { seed: frame.seed, step, edits });
    if (model.images || steps > 1) return this.#go(now, { seed: frame.seed, step });
    return this.#show(now, "step", {});
  }

  /**
   * @param {Now} now
   * @param {Instant} instant
   */
  async #go({ model, frame, edits }, instant) {
    const arrived = await this.#ask("reset", instant);
    const kept = arrived.seed === frame.seed ? edits : [];
    await this.#arrive(model, arrived, model.recording ? edits : (instant.edits ?? kept));
  }

  /**
   * @param {Now} now
   * @param {string} event
   * @param {object} message
   */
  async #show({ model, edits }, event, message) {
    await this.#arrive(model, await this.#ask(event, message), edits);
  }

  /** @param {(now: Now) => Promise<unknown>} exchange */
  #move(exchange) {
    return this.#inTurn(async () => {
      if (!this.now || !this.#connection.connected) return false;
      await exchange(this.now);
      return true;
    });
  }

  /**
   * Runs one exchange at a time. One that fails gives nothing.
   * @template Result
   * @param {() => Promise<Result>} exchange
   */
  async #inTurn(exchange) {
    const turn = this.#queue.then(exchange);
    this.#queue = turn.catch(() => {});
    try {
      return await turn;
    } catch (error) {
      if (error instanceof Refused) {
        this.pause();
        this.#listener.onNotice(error.message);
      } else if (this.#connection.connected) throw error;
      return undefined;
    }
  }

  /**
   * @param {string} event
   * @param {object} message
   */
  async #ask(event, message) {
    const reply = await this.#connection.emitWithAck(event, message);
    if (reply.error) throw new Refused(reply.error);
    return reply;
  }

  /**
   * @param {Model} model
   * @param {Frame} frame
   * @param {Edit[]} edits
   */
  async #arrive(model, frame, edits) {
    const picture = frame.png ? await createImageBitmap(new Blob([frame.png])) : undefined;
    this.now?.picture?.close();
    this.now = { model, frame, edits, picture };
    this.#listener.onChange();
  }
}
