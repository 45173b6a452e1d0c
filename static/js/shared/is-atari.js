/** @import { Model } from "./messages.js" */

/**
 * A model of an Atari game sees its pixels, or the objects among them.
 * @param {Model} model
 */
export const isAtari = ({ pixels, images, summary }) =>
  Boolean(pixels ? !images && !summary.picture_size : summary.objects);
