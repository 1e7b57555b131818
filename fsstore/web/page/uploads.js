/** @fileoverview The queue of files and folders on their way to the server. */

import * as api from './api.js';
import {Conflicts} from './conflicts.js';
import {join} from './paths.js';

// A browser opens six connections to a server; the listing needs some too.
const AT_ONCE = 3;

/**
 * @typedef {Object} Task
 * @property {string} path Where it goes.
 * @property {File=} file Missing for a folder.
 * @property {Conflicts} conflicts
 * @property {number} sent Bytes.
 * @property {AbortController=} control While it runs.
 * @property {Error=} error
 */

/** The browser reports a file that it cannot read as a broken connection. */
async function explain(error, file) {
  if (error.status !== 0 || !file) return error;
  try {
    await file.slice(0, 1).arrayBuffer();
    return error;
  } catch {
    return new Error('It has changed or gone since you chose it.');
  }
}

/** Dispatches "change" as it goes. Counts are of files, since `clear`. */
export class Uploads extends EventTarget {
  /** @type {Set<Task>} */
  running = new Set();
  /** @type {Task[]} */
  failed = [];
  counts;

  waiting_ = [];  // The next one is last.

  constructor() {
    super();
    this.clear();
  }

  get busy() {
    return this.running.size > 0;
  }

  /** @return {number} Bytes that need no more sending. */
  get bytesDone() {
    return [...this.running].reduce(
        (sum, task) => sum + task.sent, this.counts.bytesSettled);
  }

  /**
   * A folder that exists is added to.
   * @param {string} folder
   * @param {Array<import('./chosen.js').Chosen>} chosen
   */
  add(folder, chosen) {
    if (!this.busy && this.failed.length === 0) this.clear();
    const conflicts = new Conflicts(chosen.length);
    const tasks = chosen.map(
        (one) => ({...one, path: join(folder, one.path), conflicts, sent: 0}));
    this.failed = this.failed.concat(tasks.filter((task) => task.error));
    this.enqueue_(tasks.filter((task) => !task.error));
  }

  /** Whether `retry` has anything to do. */
  get retriable() {
    return this.failed.some((task) => task.control);
  }

  /** Tries the failed ones again, but for those that could not be read. */
  retry() {
    const again = this.failed.filter((task) => task.control);
    this.failed = this.failed.filter((task) => !task.control);
    for (const {file} of again) this.counts.files -= file ? 1 : 0;
    this.enqueue_(again);
  }

  cancelAll() {
    for (const {file} of this.waiting_) this.counts.cancelled += file ? 1 : 0;
    this.waiting_ = [];
    for (const task of this.running) task.control.abort();
  }

  /** Forgets what is over. Not while it is busy. */
  clear() {
    this.failed = [];
    this.counts = {
      files: 0,
      uploaded: 0,
      skipped: 0,
      cancelled: 0,
      bytes: 0,
      bytesSettled: 0,
    };
  }

  enqueue_(tasks) {
    for (const {file} of tasks) {
      this.counts.files += file ? 1 : 0;
      this.counts.bytes += file?.size ?? 0;
    }
    this.waiting_ = tasks.reverse().concat(this.waiting_);
    this.advance_();
  }

  advance_() {
    // What follows a folder may lie in it.
    const makingFolder = () => [...this.running].some((task) => !task.file);
    while (this.waiting_.length && this.running.size < AT_ONCE &&
           !makingFolder()) {
      this.run_(this.waiting_.pop());
    }
    this.dispatchEvent(new Event('change'));
  }

  async run_(task) {
    task.control = new AbortController();
    task.sent = 0;
    this.running.add(task);
    try {
      if (task.file) {
        const item = await this.send_(task);
        ++this.counts[item ? 'uploaded' : 'skipped'];
      } else {
        await api.makeFolder(task.path, {merge: true});
      }
    } catch (error) {
      if (api.isCancelled(error)) {
        ++this.counts.cancelled;
      } else {
        task.error = await explain(error, task.file);
        this.failed.push(task);
      }
    }
    this.counts.bytesSettled += task.file?.size ?? 0;
    this.running.delete(task);
    this.advance_();
  }

  send_(task) {
    const {signal} = task.control;
    const onProgress = (bytes) => {
      task.sent = bytes;
      this.dispatchEvent(new Event('change'));
    };
    return task.conflicts.write(task.path, false, (path, replace) => {
      return api.upload(path, task.file, {replace, signal, onProgress});
    });
  }
}
