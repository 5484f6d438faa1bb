// All that a fitted symbolic model knows, in one object that never changes.

import { freeOnFailure } from '../base/cleanup.js'
import { failure } from '../base/errors.js'
import { decodeLabels, readLabels } from '../inputs/labels.js'
import { readFitOptions } from '../inputs/options.js'
import { readFeatures, readTargets, type Table } from '../inputs/table.js'
import type { Label } from '../inputs/types.js'
import type { Kind } from '../wasm/kinds.js'
import { Fitted, type Given, type Settings } from '../wlearn/fit.js'
import type { Description } from '../wlrn/payload.js'
import type { Manifest } from '../wlrn/read.js'
import { writeBundle } from '../wlrn/write.js'
import { Handle } from './handle.js'
import type { Scorer } from './scorer.js'
import { Search } from './search.js'
import { select, stateParams, without } from './settings.js'

export class Fit extends Fitted<Handle> {
  readonly #description: Description
  /** The published package also writes labels such as 0.5, which are no codes of ours. */
  readonly #coded: boolean

  private constructor(handle: Handle, description: Description) {
    super(handle)
    this.#description = description
    this.#coded = handle.facts.classes.every((code) => (code | 0) === code)
  }

  static train(kind: Kind, params: Settings, given: Given): Fit {
    const { stated, rows, report, adopt } = Fit.#prepare(kind, params, given)
    return adopt(Handle.fit(kind, stated, rows, report))
  }

  static async trainWith(scorer: Scorer, kind: Kind, params: Settings, given: Given): Promise<Fit> {
    const { stated, rows, report, adopt } = Fit.#prepare(kind, params, given)
    return adopt(await new Search(kind, stated, rows).run(scorer, report))
  }

  /** The arguments as the engine takes them, and how to make a fit of the model that it gives. */
  static #prepare(kind: Kind, params: Settings, given: Given) {
    if (select(kind, params).backend !== 'c') {
      throw failure(
        'BackendError',
        'the polygrad backend is not available in JavaScript: train in Python, or fit with ' +
          "backend: 'c' and no engine, and with a scorer of your own if you have a device",
      )
    }
    const { weights, report } = readFitOptions(given.options, 'scorer')
    const [x, y] = [readFeatures(given.X), readTarget(kind, given.y)]
    const { stated, kept } = stateParams(params, y)
    const adopt = (handle: Handle): Fit =>
      freeOnFailure(handle, () => {
        const description = handle.manifest()
        description.params = { ...kept, ...(description.params as Settings) }
        return new Fit(handle, description)
      })
    return { stated, rows: { x, y, weights }, report, adopt }
  }

  /** The file's own account of the model is kept, so that it is saved again as it was. */
  static load(manifest: Manifest, artifact: Description['artifact'], payload: Uint8Array): Fit {
    const { typeId, params = {}, metadata } = manifest
    const description = { typeId, params, ...(metadata !== undefined && { metadata }), artifact }
    const handle = Handle.load(
      { ...description, ...('basis' in manifest && { basis: manifest.basis }) },
      payload,
    )
    return freeOnFailure(handle, () => {
      const { basis, artifact: usual } = handle.manifest()
      // A legacy file may state no media type, and a bundle may not state an empty one.
      if (!artifact.mediaType) description.artifact = usual
      return new Fit(handle, { ...description, ...(basis !== undefined && { basis }) })
    })
  }

  /** The same model with that entry of the frontier, and so with other standard errors. */
  select(index: number): Fit {
    const handle = this.handle.select(index)
    return freeOnFailure(handle, () => {
      const [old, own] = [this.#description.metadata, handle.manifest().metadata] as Settings[]
      return new Fit(handle, { ...this.#description, metadata: { ...old, ...own } })
    })
  }

  givenParams(): Settings {
    const { legacy, strategy, backend } = this.handle.facts
    const retired = legacy ? ['engine'] : []
    return {
      ...without(this.#description.params as Settings, 'nJobs', ...retired),
      strategy,
      backend,
    }
  }

  get codes(): Int32Array | Float64Array {
    const { classes } = this.handle.facts
    return this.#coded ? Int32Array.from(classes) : Float64Array.from(classes)
  }

  /** The labels that the engine's numbers stand for. */
  decode(codes: ArrayLike<number>): Int32Array | Float64Array | Label[] {
    return this.#coded ? decodeLabels(codes, this.handle.facts.labels) : Float64Array.from(codes)
  }

  /** The engine's JSON of formulas, with each one's class under the caller's label. */
  parseFormulas(json: string): unknown {
    return JSON.parse(json, (key, value) =>
      key === 'classLabel' ? this.decode([value])[0] : value,
    )
  }

  toBytes(): Uint8Array {
    return writeBundle(this.#description, this.handle.payload())
  }
}

export function readTarget(kind: Kind, y: unknown): Table {
  return kind === 'classifier' ? readLabels(y) : readTargets(y)
}
