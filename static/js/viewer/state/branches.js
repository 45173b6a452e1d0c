// The ways that one seed's game has gone, each with its outline. It knows nothing of the page.

/** @import { Edit, Outline } from "./messages.js" */
/** @import { Now, Player } from "./player.js" */

import { forkOf, same } from "./edits.js";

const MOST_BRANCHES = 6;
const STEPS_AHEAD = 20_000;
const TELL_MS = 400;
const LAST_STEP = 100_000;
const COLUMNS = /** @type {const} */ (["scores", "confidence", "leaves", "differs"]);

export class Branch {
  /** @type {Outline} */
  outline = {
    first: 0,
    scores: [],
    confidence: [],
    leaves: [],
    differs: [],
    highlights: [],
    over: false,
  };

  /**
   * @param {number} number The original is 0.
   * @param {Edit[]} edits
   * @param {number} from
   */
  constructor(number, edits, from) {
    this.number = number;
    this.edits = edits;
    this.from = from;
  }

  get name() {
    return this.number ? `Branch ${this.number}` : "Original";
  }

  /** The first step that its outline lacks. */
  get known() {
    return this.outline.first + this.outline.scores.length;
  }

  /**
   * @param {Outline} source
   * @param {number} fork
   */
  keepBefore(source, fork) {
    const cut = COLUMNS.map((column) => [column, source[column].slice(0, fork)]);
    const highlights = source.highlights.filter(({ step }) => step < fork);
    this.outline = { ...source, ...Object.fromEntries(cut), highlights, over: false };
  }

  /** @param {Outline} more */
  extend(more) {
    if (!more.scores.length) return;
    const own = this.outline;
    const joined = COLUMNS.map((column) => [column, [...own[column], ...more[column]]]);
    const first = own.scores.length ? own.first : more.first;
    this.outline = { ...more, first, ...Object.fromEntries(joined) };
  }
}

export class Branches {
  all = [new Branch(0, [], 0)];
  current = this.all[0];
  #game = "";
  #made = 0;
  #isScouting = false;
  #player;
  #onChange;

  /**
   * @param {Player} player
   * @param {() => void} onChange
   */
  constructor(player, onChange) {
    this.#player = player;
    this.#onChange = onChange;
  }

  /**
   * An edit goes on from the present branch, unless it would overwrite what that one did later.
   * @param {Now} now
   */
  follow({ model, frame, edits }) {
    const game = `${model.summary.id} ${model.recording?.clip} ${frame.seed}`;
    if (game !== this.#game) {
      this.current = new Branch(0, model.recording ? edits : [], 0);
      [this.#game, this.#made, this.all] = [game, 0, [this.current]];
    }
    const { current } = this;
    if (!same(edits, current.edits)) {
      const fork = forkOf(edits, current.edits);
      const twin = this.all.find((branch) => same(branch.edits, edits));
      if (twin) this.current = twin;
      else if (!current.number || current.edits.some(({ step }) => step > fork)) {
        this.sprout(edits, fork);
      } else {
        current.keepBefore(current.outline, fork);
        current.edits = edits;
        current.from = Math.min(current.from, fork);
      }
    }
    if (!model.images) this.#scout();
  }

  /**
   * @param {Edit[]} edits
   * @param {number} from
   */
  sprout(edits, from) {
    const branch = new Branch(++this.#made, edits, from);
    branch.keepBefore(this.current.outline, from);
    if (this.all.length > MOST_BRANCHES) this.all.splice(1, 1);
    this.all.push(branch);
    this.current = branch;
  }

  /** While a user drives, the future is not yet made, and the other branches wait. */
  #wanting() {
    const { now, driver } = this.#player;
    if (!now || now.model.images) return undefined;
    const { step } = now.frame;
    const ahead = STEPS_AHEAD * (1 + Math.round(step / STEPS_AHEAD));
    const until = Math.min(driver ? step - 1 : ahead, LAST_STEP);
    const branches = driver ? [this.current] : [this.current, ...this.all];
    const branch = branches.find((each) => !each.outline.over && each.known <= until);
    return branch && { branch, until };
  }

  async #scout() {
    if (this.#isScouting) return;
    this.#isScouting = true;
    let toldAt = 0;
    while (this.#wanting()) {
      /** @type {Branch | undefined} */
      let asked;
      /** @type {Outline | undefined} */
      let before;
      const more = await this.#player.request("outline", (now) => {
        this.follow(now);
        const { branch, until } = this.#wanting() ?? {};
        [asked, before] = [branch, branch?.outline];
        return branch && { seed: now.frame.seed, step: branch.known, until, edits: branch.edits };
      });
      if (!more) break;
      if (asked?.outline === before) asked?.extend(more);
      if (more.over || performance.now() > toldAt + TELL_MS) {
        toldAt = performance.now();
        this.#onChange();
      }
      // A game that plays needs its share of the server.
      await new Promise((wake) => setTimeout(wake, this.#player.playing ? 30 : 0));
    }
    this.#isScouting = false;
    if (toldAt) this.#onChange();
  }
}
