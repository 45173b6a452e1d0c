// The tab's session on the server: loading, stepping, playing, and resuming after a lost connection.

/** @import { Drawing, Frame, Instant, Load, Loaded, Model } from "./messages.js" */

import { io } from "../vendor/socket-io.js";

/**
 * @typedef {object} Listener
 * @property {(model: Model) => Promise<void>} onModel
 * @property {(model: Model, step: number) => number} nextImage
 * @property {() => void} onChange The frame, or whether it is playing.
 * @property {(message: string) => void} onNotice An empty message clears the last one.
 */

class Refused extends Error {}

export class Player {
  /** @type {{model: Model, frame: Frame, picture: ImageBitmap | undefined} | undefined} */
  now;
  playing = false;
  stepsPerSecond = 15;
  #socket = io({ transports: ["websocket"], reconnectionDelayMax: 2000 });
  #listener;
  #queue = Promise.resolve();
  #run = 0;
  #stepsWaiting = 0;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
    const lost = () => listener.onNotice("The server is not answering. Trying again…");
    this.#socket.on("disconnect", lost).on("connect_error", lost);
    this.#socket.io.on("reconnect", () => this.#socket.once("connect", () => this.#resume()));
  }

  /**
   * @param {Load} request
   * @param {boolean} thenPlay
   */
  async load(request, thenPlay) {
    const loaded = await this.#inTurn(async () => {
      /** @type {Loaded} */
      const { model, frame } = await this.#ask("load", request);
      await this.#listener.onModel(model);
      await this.#arrive(model, frame);
      this.#listener.onNotice("");
    });
    if (loaded) thenPlay ? this.play() : this.pause();
  }

  /** @param {Instant} instant */
  async reset(instant) {
    if (await this.#move("reset", instant)) this.#listener.onNotice("");
  }

  /** @param {Drawing} drawing */
  draw(drawing) {
    return this.#move("draw", drawing);
  }

  async step() {
    this.pause();
    // A held key must not leave a backlog that plays on after it is let go.
    if (this.#stepsWaiting > 30) return;
    this.#stepsWaiting += 1;
    await this.#move("step");
    this.#stepsWaiting -= 1;
  }

  pause() {
    this.playing = false;
    this.#run += 1;
    this.#listener.onChange();
  }

  /** After a finished game, this plays the next seed. */
  async play() {
    if (!this.now) return;
    const run = ++this.#run;
    this.playing = true;
    this.#listener.onChange();
    if (this.now.frame.over) await this.reset({ seed: this.now.frame.seed + 1, step: 0 });
    let due = performance.now();
    while (run === this.#run) {
      // A tab that cannot draw every step keeps the pace by skipping frames.
      const period = 1000 / this.stepsPerSecond;
      const steps = 1 + Math.max(0, Math.floor((performance.now() - due) / period));
      if (!(await this.#move("step", undefined, steps))) return;
      if (this.now.frame.over) return this.pause();
      // A late step is made up for, but a long stall is not.
      due = Math.max(due + steps * period, performance.now() - 100);
      const early = due - performance.now();
      if (early > 0) await new Promise((wake) => setTimeout(wake, early));
    }
  }

  #resume() {
    if (!this.now) return this.#listener.onNotice("");
    const { seed, step } = this.now.frame;
    this.load({ ref: this.now.model.summary.ref, seed, step }, this.playing);
  }

  /**
   * @param {"step" | "reset" | "draw"} event
   * @param {Instant | Drawing} [message]
   */
  #move(event, message, steps = 1) {
    return this.#inTurn(async () => {
      if (!this.now) return;
      if (!this.#socket.connected) throw new Error("offline");
      const { model, frame } = this.now;
      const step = model.images ? this.#listener.nextImage(model, frame.step) : frame.step + steps;
      const reply =
        event === "step" && (model.images || steps > 1)
          ? this.#ask("reset", { seed: frame.seed, step })
          : this.#ask(event, message ?? {});
      await this.#arrive(model, await reply);
    });
  }

  /**
   * Runs one exchange at a time, and says whether it worked.
   * @param {() => Promise<void>} exchange
   */
  async #inTurn(exchange) {
    const turn = this.#queue.then(exchange);
    this.#queue = turn.catch(() => {});
    try {
      await turn;
      return true;
    } catch (error) {
      if (error instanceof Refused) {
        this.pause();
        this.#listener.onNotice(error.message);
      } else if (this.#socket.connected) throw error;
      return false;
    }
  }

  /**
   * @param {string} event
   * @param {object} message
   */
  async #ask(event, message) {
    const reply = await this.#socket.emitWithAck(event, message);
    if (reply.error) throw new Refused(reply.error);
    return reply;
  }

  /**
   * @param {Model} model
   * @param {Frame} frame
   */
  async #arrive(model, frame) {
    const picture = frame.png ? await createImageBitmap(new Blob([frame.png])) : undefined;
    this.now?.picture?.close();
    this.now = { model, frame, picture };
    this.#listener.onChange();
  }
}
