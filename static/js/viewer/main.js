// The viewer page mounts its panels, and opens what its address or its embedded episode names.

/** @import { Panel } from "./context.js" */

import { connectSocket } from "../shared/socket.js";
import { createViewerContext } from "./context.js";
import { connectPlayback, unpackPlayback } from "./embedded-episode.js";
import { openLink } from "./open-link.js";
import { mountActiveEdits } from "./panels/active-edits.js";
import { mountAuditDialog } from "./panels/audit-dialog.js";
import { mountBookmarkMenu } from "./panels/bookmark-menu.js";
import { mountBookmarks } from "./panels/bookmarks.js";
import { mountBranchTable } from "./panels/branch-table.js";
import { mountCounterexample } from "./panels/counterexample.js";
import { mountDecisionSummary } from "./panels/decision-summary.js";
import { mountDraftBar } from "./panels/draft-bar.js";
import { mountDraftScore } from "./panels/draft-score.js";
import { mountDrawingPad } from "./panels/drawing-pad.js";
import { mountEraserBrush } from "./panels/eraser-brush.js";
import { mountEvidenceSplit } from "./panels/evidence-split.js";
import { mountFeaturePlots } from "./panels/feature-plots.js";
import { mountFeatureSliders } from "./panels/feature-sliders.js";
import { mountFeatureTable } from "./panels/feature-table.js";
import { mountFileExport } from "./panels/file-export.js";
import { mountForcedAnswer } from "./panels/forced-answer.js";
import { mountGameReadout } from "./panels/game-readout.js";
import { mountGameScreen } from "./panels/game-screen.js";
import { mountImageReadout } from "./panels/image-readout.js";
import { mountInferenceMode } from "./panels/inference-mode.js";
import { mountKeptDrafts } from "./panels/kept-drafts.js";
import { mountKeyboardShortcuts } from "./panels/keyboard-shortcuts.js";
import { mountLeafPlot } from "./panels/leaf-plot.js";
import { mountLegalMoves } from "./panels/legal-moves.js";
import { mountManualPlay } from "./panels/manual-play.js";
import { mountMapCaptions } from "./panels/map-captions.js";
import { mountModelPicker } from "./panels/model-picker.js";
import { mountMomentCaption } from "./panels/moment-caption.js";
import { mountNodeDescription } from "./panels/node-description.js";
import { mountNodeEditor } from "./panels/node-editor.js";
import { mountNodeExamples } from "./panels/node-examples.js";
import { mountNodeName } from "./panels/node-name.js";
import { mountNodeTooltip } from "./panels/node-tooltip.js";
import { mountNotices } from "./panels/notices.js";
import { mountObjectGrips } from "./panels/object-grips.js";
import { mountOracleComparison } from "./panels/oracle-comparison.js";
import { mountOracleScores } from "./panels/oracle-scores.js";
import { mountOverlayControls } from "./panels/overlay-controls.js";
import { mountPageLayout } from "./panels/page-layout.js";
import { mountPermalink } from "./panels/permalink.js";
import { mountPlaybackControls } from "./panels/playback-controls.js";
import { mountPresentation } from "./panels/presentation.js";
import { mountQuestionSketch } from "./panels/question-sketch.js";
import { mountRaceLinks } from "./panels/race-links.js";
import { mountRuleList } from "./panels/rule-list.js";
import { mountSavedClips } from "./panels/saved-clips.js";
import { mountSearchFront } from "./panels/search-front.js";
import { mountStateSpacePlots } from "./panels/state-space-plots.js";
import { mountTabs } from "./panels/tabs.js";
import { mountThresholdDrag } from "./panels/threshold-drag.js";
import { mountTimeline } from "./panels/timeline.js";
import { mountTour } from "./panels/tour.js";
import { mountTreeDiagram } from "./panels/tree-diagram.js";
import { mountWhyNot } from "./panels/why-not.js";
import { mountOutlineLoader } from "./state/outline-loader.js";
import { loadScene } from "./tree/thumbnails.js";

/**
 * Panels draw in this order, and their shortcuts are listed in it.
 * @type {Panel[]}
 */
const PANELS = [
  // These decide how much room the others have.
  mountNotices,
  mountPageLayout,
  mountTabs,
  mountStateSpacePlots,
  mountKeptDrafts,

  mountModelPicker,
  mountSearchFront,
  mountAuditDialog,
  mountDecisionSummary,
  mountOracleScores,

  // These show the game, and move through it.
  mountGameScreen,
  mountQuestionSketch,
  mountGameReadout,
  mountLegalMoves,
  mountImageReadout,
  mountDrawingPad,
  mountMomentCaption,
  mountPlaybackControls,
  mountOutlineLoader,
  mountBookmarkMenu,
  mountTimeline,
  mountFeaturePlots,

  // These edit the tree, and check its rules.
  mountNodeEditor,
  mountThresholdDrag,
  mountDraftBar,
  mountDraftScore,
  mountRuleList,
  mountCounterexample,

  // These make up the "What if", "Oracle" and "Keep" tabs.
  mountManualPlay,
  mountBranchTable,
  mountForcedAnswer,
  mountInferenceMode,
  mountFeatureSliders,
  mountEraserBrush,
  mountObjectGrips,
  mountActiveEdits,
  mountOracleComparison,
  mountRaceLinks,
  mountBookmarks,
  mountSavedClips,
  mountFileExport,
  mountPermalink,

  // These show and present the tree, and make up the "Why" tab.
  mountTreeDiagram,
  mountPresentation,
  mountWhyNot,
  mountOverlayControls,
  mountNodeDescription,
  mountMapCaptions,
  mountEvidenceSplit,
  mountLeafPlot,
  mountNodeName,
  mountNodeExamples,
  mountFeatureTable,

  // These stand beside what the others have drawn.
  mountNodeTooltip,
  mountTour,
  mountKeyboardShortcuts,
];

const packed = document.getElementById("playback")?.textContent;
const playback = packed ? await unpackPlayback(packed) : undefined;
const context = createViewerContext({
  connect: playback ? () => connectPlayback(playback) : connectSocket,
  isExported: Boolean(playback),
  schedule: (flush) => requestAnimationFrame(flush),
  loadScene: (model, view) => loadScene(model, view, playback),
});
for (const mount of PANELS) mount(context);

const opening = playback?.model.recording?.saved;
if (opening) {
  await context.load({ ref: "", step: opening.step }, false);
  context.toggleNode(opening.node ?? undefined);
  if (opening.overlay) context.store.set({ overlay: opening.overlay });
} else {
  await context.refreshListings();
  await openLink(context, location);
}
// A tab in the background gets no animation frame, but should have its title.
context.store.flush();
