/** @import { Model } from "../../shared/messages.js" */

/**
 * A set of images wraps around, and may be filtered for mistakes. A game just counts its steps.
 * @param {Model} model
 * @param {number} step
 * @param {1 | -1} direction
 * @param {boolean} onlyMistakes
 */
export function neighbouringStep({ images, recording }, step, direction, onlyMistakes) {
  if (!images || recording) return step + direction;
  const { count, mistakes } = images;
  if (!onlyMistakes) return (step + direction + count) % count;
  return direction > 0
    ? (mistakes.find((other) => other > step) ?? mistakes[0])
    : (mistakes.findLast((other) => other < step) ?? mistakes[mistakes.length - 1]);
}
