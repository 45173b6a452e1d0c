// A tree on pixels can be drawn in these forms, of which its panel takes the best that fits.

/** @import { Model } from "../../shared/messages.js" */

/** A map is only this narrow where that saves a fold, or a caption. */
export const CRAMPED_MAP = 72;
/** An Atari's playfield is about this much as high as it is wide. */
const PLAYFIELD_SHAPE = 0.57;
const MOST_MAPS_ACROSS = 5;

/**
 * @typedef {object} PixelForm
 * @property {number} mapWidth
 * @property {boolean} hasFlatLeaves A linear leaf's maps stand in few rows, and else in few columns.
 * @property {number} room A line of a caption or a name may be this wide.
 * @property {"beside" | "above" | "none"} captions
 * @property {boolean} namesPlanes
 */

/** @type {Omit<PixelForm, "mapWidth" | "hasFlatLeaves">[]} */
const WORDINGS = [
  { room: 310, captions: "beside", namesPlanes: true },
  { room: 240, captions: "beside", namesPlanes: true },
  { room: 170, captions: "beside", namesPlanes: true },
  { room: 170, captions: "above", namesPlanes: true },
  { room: 130, captions: "none", namesPlanes: true },
  { room: 0, captions: "none", namesPlanes: true },
  { room: 0, captions: "none", namesPlanes: false },
];

/** @type {PixelForm[]} */
export const PIXEL_FORMS = WORDINGS.flatMap((wording) =>
  [140, 88, CRAMPED_MAP].flatMap((mapWidth) =>
    [true, false].map((hasFlatLeaves) => ({ ...wording, mapWidth, hasFlatLeaves })),
  ),
);

/**
 * Maps of any shape have about the same area.
 * @param {Model} model
 * @param {PixelForm} form
 */
export function mapSize({ summary, images }, { mapWidth }) {
  const [rows, columns] = summary.picture_size ?? [images ? 1 : PLAYFIELD_SHAPE, 1];
  const shape = Math.min(Math.max(rows / columns, 0.4), 1.5);
  const width = mapWidth * Math.min(1, Math.sqrt(PLAYFIELD_SHAPE / shape));
  return { width, height: width * shape };
}

/**
 * A linear leaf's maps stand in this grid.
 * @param {Model} model
 * @param {PixelForm} form
 */
export function leafGrid({ actions }, { mapWidth, hasFlatLeaves }) {
  const square = Math.ceil(Math.sqrt(actions.length));
  const flat = Math.max(square, Math.min(MOST_MAPS_ACROSS, Math.ceil(actions.length / 2)));
  const across = hasFlatLeaves ? flat : Math.max(2, square - 1);
  return { across, pitch: Math.round(0.4 * mapWidth) };
}
