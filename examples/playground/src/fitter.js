// The page's side of the worker. Changes come faster than fits, so only the newest one waits.

/** @typedef {import('./worker.js').Result | string} Outcome a fit, or why there is none */

const SOURCE = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: 'text/javascript' }))

// An outdated fit gets about as long as a new worker needs to start. Quick fits then still follow
// a stroke, and a slow one does not hold up the next.
const GRACE_MS = 250

export class Fitter {
  #show
  #worker
  /** @type {import('./worker.js').Request | undefined} */
  #waiting
  #running = false
  #wanted = false
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #deadline

  /** @param {(outcome: Outcome, isNewest: boolean) => void} show */
  constructor(show) {
    this.#show = show
    this.#worker = this.#start()
  }

  /** @param {import('./worker.js').Request} request */
  fit(request) {
    this.#waiting = request
    if (this.#running) this.#abandon()
    else this.#next()
  }

  /** Nothing that has been asked for so far will be shown. */
  forget() {
    this.#waiting = undefined
    this.#wanted = false
    if (this.#running) this.#abandon()
  }

  #start() {
    const worker = new Worker(SOURCE)
    worker.onerror = () => this.#show('The worker that fits the model has failed.', true)
    worker.onmessage = ({ data }) => {
      if (this.#wanted) this.#show(data, !this.#waiting)
      this.#next()
    }
    return worker
  }

  /** A fit blocks its worker, so only ending the worker can stop it. */
  #abandon() {
    this.#deadline ??= setTimeout(() => {
      this.#worker.onmessage = null
      this.#worker.terminate()
      this.#worker = this.#start()
      this.#next()
    }, GRACE_MS)
  }

  #next() {
    clearTimeout(this.#deadline)
    this.#deadline = undefined
    this.#running = this.#wanted = Boolean(this.#waiting)
    if (this.#waiting) this.#worker.postMessage(this.#waiting)
    this.#waiting = undefined
  }
}
