// The page's side of the workers. A fit blocks its worker, so only ending the worker can cancel it.

/** @typedef {import('./worker.js').Calls} Calls */

const SOURCE = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: 'text/javascript' }))

export class Engine {
  #worker = new Worker(SOURCE)
  /** @type {Map<number, {resolve: (result: never) => void, reject: (error: Error) => void}>} */
  #waiting = new Map()
  #calls = 0

  /** @param {(stage: string, fraction: number) => void} onProgress */
  constructor(onProgress) {
    this.#worker.onmessage = ({ data }) => {
      if ('stage' in data) return onProgress(data.stage, data.fraction)
      const call = this.#waiting.get(data.id)
      this.#waiting.delete(data.id)
      if ('error' in data) call?.reject(new Error(data.error))
      else call?.resolve(/** @type {never} */ (data.result))
    }
    this.#worker.onerror = () => {
      for (const { reject } of this.#waiting.values()) reject(new Error('The worker has failed.'))
    }
  }

  /**
   * @template {keyof Calls} Name
   * @param {Name} name
   * @param {Parameters<Calls[Name]>[0]} request
   * @returns {Promise<Awaited<ReturnType<Calls[Name]>>>}
   */
  call(name, request) {
    const id = this.#calls++
    this.#worker.postMessage({ id, name, request })
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }))
  }

  /** Calls that still wait never settle, so whatever awaits them goes no further. */
  end() {
    this.#worker.onmessage = null
    this.#worker.terminate()
  }
}

/** A line of status with a progress bar and a Cancel button, for one job at a time. */
export class Jobs {
  #line
  #bar
  #button
  /** @type {Engine | undefined} */
  #running

  /** @param {HTMLElement} section */
  constructor(section) {
    this.#line = /** @type {HTMLElement} */ (section.querySelector('.status p'))
    this.#bar = /** @type {HTMLProgressElement} */ (section.querySelector('.status progress'))
    this.#button = /** @type {HTMLElement} */ (section.querySelector('.status button'))
    this.#line.tabIndex = -1
    this.#button.addEventListener('click', () => this.cancel('Cancelled.'))
  }

  /**
   * Runs a job on a new worker, in place of any that is running. The job returns what to say of it,
   * and `keep` if it still needs the worker.
   * @param {string} doing
   * @param {(engine: Engine) => Promise<{done: string, keep?: boolean}>} job
   */
  async run(doing, job) {
    this.#running?.end()
    const engine = new Engine((stage, fraction) => {
      this.#bar.value = fraction
      this.#bar.title = stage
    })
    this.#show(doing, engine)
    try {
      const { done, keep } = await job(engine)
      if (!keep) engine.end()
      this.#show(done)
    } catch (error) {
      if (this.#running !== engine) return
      this.cancel(/** @type {Error} */ (error).message)
      this.#line.className = 'error'
    }
  }

  /** @param {string} text */
  cancel(text) {
    this.#running?.end()
    this.#show(text)
  }

  /** @type {(text: string, running?: Engine) => void} */
  #show(text, running) {
    // A hidden button would drop the keyboard's place on the page.
    if (!running && document.activeElement === this.#button) this.#line.focus()
    this.#running = running
    Object.assign(this.#line, { textContent: text, className: '', ariaBusy: `${Boolean(running)}` })
    this.#bar.removeAttribute('value')
    this.#bar.hidden = this.#button.hidden = !running
  }
}
