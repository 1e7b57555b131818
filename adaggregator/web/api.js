// Talks to the server. docs/ad-reports.md describes its answers.

/**
 * @typedef {{impressions: number, clicks: number, ctr: ?number}} Counts
 * @typedef {Counts & {campaign: ?string, hour?: string, day?: string}} Row
 * @typedef {{by: string, rows: Row[], total: Counts}} Report
 * @typedef {{state: string, gaps: string[], lag: number, as_of: ?string,
 *     newest_event: ?string}} Completeness
 * @typedef {{name: string, consumed: number, lag: number, stopped: string}}
 *     Source
 * @typedef {{now: string, hour_offset_seconds: number, time_zone: string,
 *     completeness: Completeness, counted: number, ignored: number,
 *     rejected: number, sources: Source[]}} Progress
 * @typedef {Object<string, string|number|boolean|undefined>} Parameters
 */

const POLL_MS = 1000;

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status HTTP's, or 0 if there was no answer.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * Leaves out the parameters that are undefined or empty.
 * @param {string} path
 * @param {Parameters} parameters
 */
export function address(path, parameters) {
  const query = new URLSearchParams(
      Object.entries(parameters)
          .filter(([, value]) => value !== undefined && value !== ''));
  return `${path}?${query}`.replace(/\?$/, '');
}

/**
 * Goes to the login page if the server asks for a login.
 * @param {string} path
 * @param {Parameters} [parameters]
 * @param {AbortSignal} [signal]
 * @throws {ApiError}
 */
export async function get(path, parameters = {}, signal = undefined) {
  let response;
  let body;
  try {
    response = await fetch(address(path, parameters), {
      signal,
      cache: 'no-store',
      headers: {'X-Requested-With': 'fetch'},
    });
    if (response.status === 401) location.assign('/login');
    body = await response.json();
  } catch {
    throw new ApiError('the server does not answer', 0);
  }
  if (!response.ok) throw new ApiError(body.error, response.status);
  return body;
}

export async function logOut() {
  await fetch(
      '/logout', {method: 'POST', headers: {'X-Requested-With': 'fetch'}});
  location.assign('/login');
}

/**
 * Loads and shows something again and again, while the page is visible. A slow
 * load is repeated less often, so that a page takes a small share of a server.
 * @template T
 */
export class Poller {
  /**
   * @param {function(AbortSignal): Promise<T>} load
   * @param {function(T): void} show
   * @param {function(ApiError): void} fail
   */
  constructor(load, show, fail) {
    this.steps = {load, show, fail};
    this.run = new AbortController();
  }

  /** Loads at once, and drops the answer to any earlier load. */
  async restart() {
    this.stop();
    this.run = new AbortController();
    const {signal} = this.run;
    while (!signal.aborted) {
      const start = performance.now();
      await this.steps.load(signal).then(
          (result) => signal.aborted || this.steps.show(result),
          (error) => signal.aborted || this.steps.fail(error));
      const pause = Math.max(POLL_MS, 4 * (performance.now() - start));
      await new Promise((resolve) => setTimeout(resolve, pause));
      // A hidden page gets no frames.
      await new Promise(requestAnimationFrame);
    }
  }

  stop() {
    this.run.abort();
  }
}
