// These functions build links to models.

/** @param {string} ref */
export const encodePath = (ref) => ref.split("/").map(encodeURIComponent).join("/");

/**
 * @param {string} ref
 * @param {Record<string, string>} [query]
 */
export const viewerUrl = (ref, query) => `/viewer?${new URLSearchParams({ model: ref, ...query })}`;
