// The page's side of the worker. Changes come faster than fits, so only the newest one waits.

/** @typedef {import('./worker.js').Result | string} Outcome a fit, or why there is none */

export class Fitter {
  #worker = new Worker(URL.createObjectURL(new Blob([WORKER_SOURCE], { type: 'text/javascript' })))
  /** @type {import('./worker.js').Request | undefined} */
  #waiting
  #running = false
  #wanted = false

  /** @param {(outcome: Outcome, isNewest: boolean) => void} show */
  constructor(show) {
    this.#worker.onerror = () => show('The worker that fits the model has failed.', true)
    this.#worker.onmessage = ({ data }) => {
      if (this.#wanted) show(data, !this.#waiting)
      this.#running = false
      this.#next()
    }
  }

  /** @param {import('./worker.js').Request} request */
  fit(request) {
    this.#waiting = request
    this.#next()
  }

  /** Nothing that has been asked for so far will be shown. */
  forget() {
    this.#waiting = undefined
    this.#wanted = false
  }

  #next() {
    if (this.#running || !this.#waiting) return
    this.#worker.postMessage(this.#waiting)
    this.#waiting = undefined
    this.#running = this.#wanted = true
  }
}
