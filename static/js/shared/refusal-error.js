/** The server has turned a request down. The message is its reason, written for the user. */
export class RefusalError extends Error {}
