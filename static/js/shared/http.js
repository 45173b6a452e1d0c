// Asking the server, and showing its refusals.

/**
 * @param {string} method
 * @param {string} route
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function request(method, route, body) {
  const content = body instanceof FormData ? body : JSON.stringify(body);
  // Asked for each time, as a restarted server has another.
  const token = method === "GET" ? "" : (await request("GET", "/api/csrf")).token;
  const headers = { "X-CSRF-Token": token };
  const response = await fetch(route, { method, headers, body: content }).catch(() => {
    throw new Error("The server does not answer. Is `gray web` still running?");
  });
  if (response.status === 500) throw new Error("The server failed. Its terminal says why.");
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/**
 * Whether the action went well. If not, `place` says why.
 * @param {Element | null} place
 * @param {() => Promise<unknown>} action
 */
export async function attempt(place, action) {
  const message = await action().then(
    () => "",
    (error) => error.message,
  );
  if (place) Object.assign(place, { textContent: message, hidden: !message });
  return !message;
}

/** @param {string} ref */
export const inPath = (ref) => ref.split("/").map(encodeURIComponent).join("/");

/** @param {string} ref */
export const inViewer = (ref) => `/viewer?${new URLSearchParams({ model: ref })}`;
