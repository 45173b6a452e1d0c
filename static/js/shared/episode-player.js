// The player drives one session on the server. It loads, steps and plays a model's episode,
// resumes after a lost connection, and writes each frame into a store.

/** @import { Connect } from "./connection.js" */
/** @import { Drawing, Edit, Events, Frame, SeekRequest, LoadRequest, Marks, Interventions, Model, Revision, RuleRequest, WatchRequest } from "./messages.js" */

import { deepEqual } from "./deep-equal.js";
import { withEdit, withMove } from "./edits.js";
import { playsOn } from "./pace.js";
import { RefusalError } from "./refusal-error.js";
import { sleep } from "./sleep.js";

/**
 * @typedef {object} Position The player has a position once a model is loaded.
 * @property {Model} model
 * @property {Marks} marks These are the current node names and bookmarks.
 * @property {Frame} frame
 * @property {Edit[]} edits
 * @property {boolean} isRecalled The edits came whole, as from a bookmark, and not by a change.
 * @property {ImageBitmap | undefined} picture
 */

/**
 * @typedef {object} PlayerSettings
 * @property {boolean} isPlaying
 * @property {boolean} isManual The user makes the moves.
 * @property {number} stepsPerSecond
 */

/** @typedef {Partial<Position> & PlayerSettings} PlayerState */

/**
 * @typedef {object} PlayerOptions
 * @property {Connect} connect
 * @property {(message: string) => void} onNotice An empty message clears the last one.
 * @property {(model: Model) => Promise<object>} [prepare] Its result is stored with the model.
 * @property {(model: Model, step: number) => number} [nextImage] It orders a set of images.
 */

const MOST_STEPS_WAITING = 30;
/** The first and the last frame of a very short game stay for this many steps' time. */
const LINGER = 1.5;
/** The server does this work beside the steps, so the game need not wait for it. */
const SLOW_EVENTS = ["outline", "export", "download", "save"];
/** @type {Required<WatchRequest>} */
const NO_EXTRAS = { rival: null, oracle: false, question: null, playing: false };

/** @type {PlayerState} */
export const INITIAL_PLAYER_STATE = { isPlaying: false, isManual: false, stepsPerSecond: 15 };

/** @param {Pick<PlayerState, "model" | "frame">} state */
export function isAtEnd({ model, frame }) {
  return Boolean(frame && (frame.over || frame.step === model?.recording?.last));
}

/**
 * This is the content id of the stored model, also where a draft of it is shown.
 * @param {Model} model
 */
export const storedId = ({ draft, summary }) => draft?.parent ?? summary.id;

/**
 * This request opens a position again, with its draft if it has one, and never on another model.
 * @param {Position} position
 * @returns {LoadRequest}
 */
function requestFor({ model, frame: { seed, step }, edits }) {
  const [{ recording, summary, draft }, id] = [model, storedId(model)];
  if (recording?.clip) return { ref: recording.clip, id, clip: true, seed, step };
  const { revisions, parent } = draft ?? {};
  return { ref: summary.ref, id, edits, seed, step, ...(draft && { revisions, parent }) };
}

export class Player {
  /** @type {(() => Interventions["action"]) | undefined} This gives each move during manual play. */
  readUserMove;
  #store;
  #options;
  #connection;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #run = 0;
  #stepsWaiting = 0;
  #extras = { ...NO_EXTRAS };
  /** @type {Partial<Interventions> | undefined} */
  #pendingEdit;
  /** @type {number | undefined} */
  #pendingSeek;
  /** @type {Drawing | undefined} */
  #drawing;

  /**
   * @param {{readonly state: PlayerState, set(change: Partial<PlayerState>): void}} store
   * @param {PlayerOptions} options
   */
  constructor(store, options) {
    this.#store = store;
    this.#options = options;
    this.#connection = options.connect({
      onLost: () => options.onNotice("The server is not answering. Trying again…"),
      onBack: () => this.#resume(),
    });
  }

  get position() {
    const { state } = this.#store;
    return state.frame && /** @type {Position} */ (state);
  }

  /**
   * @param {LoadRequest} request
   * @param {boolean} thenPlay
   */
  async load(request, thenPlay) {
    // The steps that are due in the old game must not be played in the new one.
    this.#run += 1;
    const isLoaded = await this.#inTurn(() => this.#load(request).finally(() => this.#run++));
    if (isLoaded) thenPlay ? this.play() : this.pause();
    return Boolean(isLoaded);
  }

  /**
   * The game is played again by the stored tree with these revisions, up to the present step.
   * Forced answers are let go, as a revision may number the questions anew.
   * @param {(at: Position, send: (revisions: Revision[], step: number) => Promise<unknown>) => Promise<boolean>} exchange
   *   It runs in its turn, and says whether it has sent any.
   */
  async revise(exchange) {
    let isSent = false;
    await this.#move(async (at) => {
      const unforced = at.edits.map(({ forced, ...rest }) => rest);
      const edits = unforced.filter((edit) => Object.keys(edit).length > 1);
      isSent = await exchange(at, (revisions, step) =>
        this.#load({ ...requestFor(at), revisions, step, edits }),
      );
    });
    return isSent;
  }

  /** @param {RuleRequest} request The tree is shown a state that breaks this rule. */
  suppose(request) {
    this.pause();
    return this.#move(async () => this.#show(await this.#connection.ask("suppose", request)));
  }

  /** @param {LoadRequest} request */
  async #load(request) {
    let { model, frame } = await this.#connection.ask("load", request);
    if (model.summary.id !== this.position?.model.summary.id) this.#extras.rival = null;
    if (!deepEqual(this.#extras, NO_EXTRAS)) {
      frame = await this.#connection.ask("watch", this.#extras);
    }
    const prepared = await this.#options.prepare?.(model);
    const edits = model.recording?.saved.edits ?? request.edits ?? [];
    await this.#show(frame, { ...prepared, model, marks: model.marks, edits, isRecalled: true });
    this.#options.onNotice("");
    return true;
  }

  /** @param {SeekRequest} instant If it has no edits, a game of the same seed keeps its own. */
  async reset(instant) {
    if (await this.#move((at) => this.#goTo(at, instant))) this.#options.onNotice("");
  }

  /**
   * Of many calls while the server is busy, as from a drag, only the last is sent.
   * @param {number} step
   */
  seek(step) {
    this.pause();
    this.#pendingSeek = step;
    return this.#move(async (at) => {
      const wanted = this.#pendingSeek;
      this.#pendingSeek = undefined;
      if (wanted !== undefined) await this.#goTo(at, { seed: at.frame.seed, step: wanted });
    });
  }

  /** @param {(at: Position) => number} stepFrom It runs in its turn, so quick presses add up. */
  jump(stepFrom) {
    this.pause();
    return this.#move((at) =>
      this.#goTo(at, { seed: at.frame.seed, step: Math.max(0, stepFrom(at)) }),
    );
  }

  /**
   * The change holds from the present step on. Changes gather while the server is busy.
   * @param {Partial<Interventions>} change
   */
  edit(change) {
    this.#pendingEdit = { ...this.#pendingEdit, ...change };
    return this.#move(async (at) => {
      const [gathered, { seed, step, label }] = [this.#pendingEdit, at.frame];
      this.#pendingEdit = undefined;
      if (!gathered) return;
      const edits = withEdit(at.edits, at.model.images ? 0 : step, gathered);
      const drawing = at.model.images && label === null ? this.#drawing : undefined;
      const frame = await this.#connection.ask("reset", { seed, step, edits });
      const shown = drawing ? await this.#connection.ask("draw", drawing) : frame;
      await this.#show(shown, { edits, isRecalled: false });
    });
  }

  /** Manual play ends. The edits stay as they are, as each of the user's moves has ended already. */
  handBack() {
    this.#store.set({ isManual: false });
  }

  /**
   * Each frame can bring extras along: the oracle's opinion, why a rival lost, or a drawn question.
   * @param {WatchRequest} change
   */
  async setExtras(change) {
    if (deepEqual({ ...this.#extras, ...change }, this.#extras)) return true;
    Object.assign(this.#extras, change);
    return this.refresh();
  }

  /** The same step is shown again, with whatever the server has learned since. */
  refresh() {
    return this.#move(async () => this.#show(await this.#connection.ask("watch", this.#extras)));
  }

  /** @param {Drawing} drawing */
  draw(drawing) {
    this.#drawing = drawing;
    return this.#move(async () => this.#show(await this.#connection.ask("draw", drawing)));
  }

  /**
   * This sends an event that does not move the game. A refusal is shown, and gives no reply.
   * @template {keyof Events} Name
   * @param {Name} event
   * @param {Events[Name]["request"] | ((at: Position) => Events[Name]["request"] | undefined)} request
   *   A function runs in its turn, and may call the request off.
   * @returns {Promise<Events[Name]["reply"] | undefined>}
   */
  async ask(event, request) {
    const asked = await this.#inTurn(async () => {
      const at = this.position;
      if (!at || !this.#connection.isConnected()) return undefined;
      const sent = typeof request === "function" ? request(at) : request;
      if (sent === undefined) return undefined;
      const answer = this.#connection.ask(event, sent);
      if (SLOW_EVENTS.includes(event)) return { reply: this.#unlessRefused(answer) };
      const reply = await answer;
      if ("marks" in reply) await this.#show(reply.frame, { marks: reply.marks });
      return { reply };
    });
    return asked?.reply;
  }

  /** @param {Interventions["action"]} [action] This is the user's move, as it was when pressed. */
  async step(action) {
    this.pause();
    // A held key must not leave a backlog that plays on after it is let go.
    if (this.#stepsWaiting > MOST_STEPS_WAITING) return;
    this.#stepsWaiting += 1;
    await this.#move((at) => this.#advance(at, 1, action));
    this.#stepsWaiting -= 1;
  }

  pause() {
    this.#run += 1;
    this.#store.set({ isPlaying: false });
  }

  /**
   * After a finished game, this plays the next seed. The promise resolves when the playing stops.
   * @param {number} [until] The game pauses at this step.
   * @param {number} [stepsPerSecond] This overrides the chosen speed.
   */
  async play(until = Infinity, stepsPerSecond = undefined) {
    const [store, start] = [this.#store, this.position];
    if (!start) return;
    const run = ++this.#run;
    const stepsLeft = () => until - (store.state.frame?.step ?? 0);
    store.set({ isPlaying: true });
    if (isAtEnd(start)) await this.reset({ seed: start.frame.seed + 1, step: 0 });
    const isEndless = playsOn(start.model) && until === Infinity;
    const linger = () => sleep((1000 * LINGER) / store.state.stepsPerSecond);
    if (isEndless) await linger();
    let due = performance.now();
    while (run === this.#run) {
      // A tab that cannot draw every step keeps the pace by skipping frames.
      const period = 1000 / (stepsPerSecond ?? store.state.stepsPerSecond);
      const late = Math.max(0, Math.floor((performance.now() - due) / period));
      const steps = store.state.isManual ? 1 : Math.min(1 + late, stepsLeft());
      const moved = await this.#move(async (at) => run === this.#run && this.#advance(at, steps));
      if (!moved || run !== this.#run) return;
      if (isEndless && isAtEnd(store.state) && !this.position?.edits.length) {
        await linger();
        return run === this.#run ? void this.play() : undefined;
      }
      if (isAtEnd(store.state) || stepsLeft() <= 0) return this.pause();
      // A late step is made up for, but a long stall is not.
      due = Math.max(due + steps * period, performance.now() - 100);
      const early = due - performance.now();
      if (early > 0) await sleep(early);
    }
  }

  #resume() {
    if (!this.position) return this.#options.onNotice("");
    this.load(requestFor(this.position), this.#store.state.isPlaying);
  }

  /**
   * @param {Position} at
   * @param {number} steps
   * @param {Interventions["action"]} [action]
   */
  async #advance(
    at,
    steps,
    action = this.#store.state.isManual ? this.readUserMove?.() : undefined,
  ) {
    const { model, frame } = at;
    const nextImage = model.images ? this.#options.nextImage?.(model, frame.step) : undefined;
    const next = { seed: frame.seed, step: nextImage ?? frame.step + steps };
    const isMove = action !== undefined && !frame.over;
    const edits = isMove ? withMove(at.edits, frame.step, action) : at.edits;
    if (edits !== at.edits) {
      const arrived = await this.#connection.ask("reset", { ...next, edits });
      return this.#show(arrived, { edits, isRecalled: false });
    }
    if (model.images || steps > 1) return this.#goTo(at, next);
    return this.#show(await this.#connection.ask("step", null));
  }

  /**
   * @param {Position} at
   * @param {SeekRequest} instant
   */
  async #goTo({ model, frame, edits }, instant) {
    const arrived = await this.#connection.ask("reset", instant);
    const kept = arrived.seed === frame.seed ? edits : [];
    const played = model.recording ? edits : (instant.edits ?? kept);
    await this.#show(arrived, { edits: played, isRecalled: true });
  }

  /** @param {(at: Position) => Promise<unknown>} exchange */
  #move(exchange) {
    return this.#inTurn(async () => {
      if (!this.position || !this.#connection.isConnected()) return false;
      await exchange(this.position);
      return true;
    });
  }

  /**
   * Exchanges run one at a time.
   * @template Result
   * @param {() => Promise<Result>} exchange
   */
  #inTurn(exchange) {
    const turn = this.#queue.then(exchange);
    this.#queue = turn.catch(() => {});
    return this.#unlessRefused(turn);
  }

  /**
   * An exchange that is refused or cut off gives no result.
   * @template Result
   * @param {Promise<Result>} exchange
   */
  async #unlessRefused(exchange) {
    try {
      return await exchange;
    } catch (error) {
      if (error instanceof RefusalError) {
        this.pause();
        this.#options.onNotice(error.message);
      } else if (this.#connection.isConnected()) throw error;
      return undefined;
    }
  }

  /**
   * A frame is stored together with all that belongs to it, so the parts of a page always agree.
   * @param {Frame} frame
   * @param {Partial<Position>} [more]
   */
  async #show(frame, more) {
    const picture = frame.png ? await createImageBitmap(new Blob([frame.png])) : undefined;
    this.#store.state.picture?.close();
    this.#store.set({ ...more, frame, picture });
  }
}
