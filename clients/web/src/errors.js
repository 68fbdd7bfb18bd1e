/** Any failure. Its message never shows a key. */
export class OctopirError extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.name = "OctopirError";
    /** What `octopir get` would exit with: BAD_INPUT, BAD_REPLY or UNAVAILABLE. */
    this.status = status;
  }
}

export const NOT_FOUND = 1;

/** An argument is wrong, or the servers offer something that the client refuses. */
export const BAD_INPUT = 2;

/** A reply was wrong, or the database is not the trusted one. Do not ask again at once. */
export const BAD_REPLY = 3;

/** A server could not be reached, or this machine failed. */
export const UNAVAILABLE = 4;
