/**
 * Two values are equal if their JSON is.
 * @param {unknown} a
 * @param {unknown} b
 */
export const deepEqual = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);
