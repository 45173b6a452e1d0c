/**
 * A line breaks only before a sign, or after an equals sign if it must.
 * The weakest terms come last, and give way if room is short.
 * @param {string} formula
 * @param {number} most
 * @param {(line: string) => boolean} fits
 */
export function wrapFormula(formula, most, fits) {
  const terms = formula.split(/ (?=[-+>≥] )/);
  const ending = /^[>≥]/.test(terms.at(-1) ?? "") ? terms.splice(-1) : [];
  for (let kept = Math.min(terms.length, 8 * most); ; kept -= 1) {
    const more = kept < terms.length ? ["+ …"] : [];
    const lines = [""];
    for (const term of [...terms.slice(0, kept), ...more, ...ending]) {
      const longer = `${lines.at(-1)} ${term}`.trim();
      if (lines.at(-1) && !fits(longer) && term !== more[0]) lines.push(term);
      else lines[lines.length - 1] = longer;
    }
    if (lines.length > most && kept > 1) continue;
    const hasSpareLine = lines.length < most && !fits(lines[0]);
    return hasSpareLine ? [...lines[0].split(/(?<= =) /), ...lines.slice(1)] : lines;
  }
}
