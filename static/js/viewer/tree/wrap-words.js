/**
 * The lines are as few as fit, and as even as they can be. A number keeps its unit.
 * @param {string} text
 * @param {number} widest
 * @param {(line: string) => number} widthOf
 */
export function wrapWords(text, widest, widthOf) {
  /** @param {number} room */
  function wrap(room) {
    /** @type {string[]} */
    const lines = [];
    for (const word of text.split(/(?<!\d) /).filter(Boolean)) {
      const longer = `${lines.at(-1)} ${word}`;
      if (lines.length && widthOf(longer) <= room) lines[lines.length - 1] = longer;
      else lines.push(word);
    }
    return lines;
  }
  const fewest = wrap(widest).length;
  let room = widest;
  while (room > widest / 2 && wrap(0.9 * room).length === fewest) room *= 0.9;
  return wrap(room);
}
