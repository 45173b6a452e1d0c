// This is all that the viewer knows. Panels read it from the store, and change it there.

/** @import { PlayerState, Position } from "../../shared/episode-player.js" */
/** @import { CaptionWords, ClipListing, Listing, Frame, Interventions, ReadingWords, Revision, RuleVerdict, StateSpace, DraftTrial } from "../../shared/messages.js" */
/** @import { TourStop } from "../tour-stops.js" */
/** @import { Tree } from "../tree/tree.js" */
/** @import { WeightMaps } from "../tree/weight-maps.js" */
/** @import { Branches } from "./branches.js" */
/** @import { Slideshow } from "./slideshow.js" */
/** @import { TimelineMark } from "./timeline-marks.js" */

import { NO_EDITS } from "../../shared/edits.js";
import { INITIAL_PLAYER_STATE } from "../../shared/episode-player.js";
import { startBranches } from "./branches.js";

/**
 * @typedef {object} ViewerFields
 *
 * These follow from other fields, in derived-state.js. No panel sets them.
 * @property {string} [modelId] It stays the same when the model is loaded again, or revised.
 * @property {string} [treeId] It changes with each revision of the nodes.
 * @property {boolean} isPictured The game draws a picture.
 * @property {number[]} [plotted] These features are plotted against time, if any plots show.
 * @property {Tree} [tree] An oracle has none.
 * @property {WeightMaps} [maps] Only a tree on pixels has them.
 * @property {CaptionWords[]} captions Each question on pixels has one, once they are measured.
 * @property {number[]} [leafLogits] The chosen leaf gives these on this frame.
 * @property {Interventions} activeEdits These edits are in force on this frame.
 * @property {TimelineMark[]} timelineMarks
 * @property {boolean} hasDrifted Two games of one seed and the same edits have differed.
 * @property {number} forcedQuestion The "Force" control acts on the question chosen last.
 *
 * These come from the server, besides what the player stores.
 * @property {HTMLCanvasElement} [scene] A pixel node's map lies over this scenery.
 * @property {Branches} branches
 * @property {Listing[]} [listings]
 * @property {ClipListing[]} clips
 * @property {StateSpace} [stateSpace]
 * @property {ReadingWords} [reading] A tree on Atari pixels has one, which may be pending.
 * @property {DraftTrial} [trial] This scores the draft.
 * @property {RuleVerdict[]} [verdicts] Each of the tree's rules has one, once they are checked.
 * @property {{verdict: RuleVerdict, frame: Frame}} [shownBreach] The page went to this counterexample.
 * @property {string} proposal This says what the split that was just made rests on.
 *
 * The user chooses these.
 * @property {Revision[]} undone These can be redone, the first one first.
 * @property {{node: number, from: number, lean: number}} [draggedThreshold]
 * @property {number[]} chosenFeatures The plots against time show these.
 * @property {boolean} showsPlots
 * @property {number} [node]
 * @property {number} [leafAction] A linear leaf shows this action's map, and else its choice's.
 * @property {boolean} followsClosestCall
 * @property {"weights" | "evidence"} overlay
 * @property {number} opacity It runs from 0 to 1.
 * @property {number} [plane] All maps show this plane, and else each node shows its heaviest.
 * @property {ReadonlySet<number>} folded
 * @property {boolean} tracksPath
 * @property {number} [rival] "Why not" asks about this choice.
 * @property {number[]} plotFeatures The state-space plots have these across and up.
 * @property {number} plotControl The state-space plots are coloured by this control or choice.
 * @property {string} userMove While the user drives, this says what became of the last move.
 * @property {boolean} onlyMistakes
 * @property {boolean} isErasing
 * @property {boolean} showsAllFeatures
 * @property {string} tab
 * @property {string} title The next bookmark, clip or export gets this title.
 *
 * These belong to the page as a whole.
 * @property {boolean} isLoading
 * @property {number} refusals After each revision that is not made, the fields show the tree again.
 * @property {boolean} isChecking
 * @property {{rule: string, fault: string}} [ruleFault] A rule could not be checked, or kept.
 * @property {string} notice A problem stays until it is mended.
 * @property {Failure[]} failures These requests can be made again.
 * @property {{text: string, milliseconds: number}} [toast] Good news fades.
 * @property {Shortcut[]} shortcuts
 * @property {boolean} usesKeyboard The focus last moved by Tab, and not by a pointer.
 * @property {{stops: TourStop[], index: number}} [tour]
 * @property {Slideshow} [slideshow]
 * @property {boolean} isHeld The speaker keeps the slide, and its game, as they are.
 */

/** @typedef {{key: string, label: string, does: string, run: () => void}} Shortcut */
/** @typedef {{what: string, reason: string, retry: () => unknown}} Failure */
/** @typedef {PlayerState & ViewerFields} ViewerState */
/** @typedef {ViewerState & Position} LoadedState A model is loaded, so there is a frame. */

/** @type {ViewerState} */
export const INITIAL_VIEWER_STATE = {
  ...INITIAL_PLAYER_STATE,
  activeEdits: NO_EDITS,
  isPictured: true,
  proposal: "",
  undone: [],
  chosenFeatures: [],
  showsPlots: false,
  refusals: 0,
  isChecking: false,
  captions: [],
  timelineMarks: [],
  hasDrifted: false,
  forcedQuestion: 0,
  branches: startBranches("", []),
  clips: [],
  followsClosestCall: false,
  overlay: "weights",
  opacity: 0.8,
  folded: new Set(),
  tracksPath: true,
  plotFeatures: [],
  plotControl: 0,
  userMove: "",
  onlyMistakes: false,
  isErasing: false,
  showsAllFeatures: false,
  tab: "why",
  title: "",
  isLoading: false,
  notice: "",
  failures: [],
  isHeld: false,
  shortcuts: [],
  usesKeyboard: false,
};

/**
 * @param {ViewerState} state
 * @returns {state is LoadedState}
 */
export const isLoaded = (state) => state.frame !== undefined;
