// All that a fitted symbolic model knows, in one object that never changes.

import { freeOnFailure } from '../base/cleanup.js'
import { failure } from '../base/errors.js'
import { decodeLabels, isCode, recodeLabels } from '../inputs/labels.js'
import { type Numbers, readFeatures, readTargets } from '../inputs/numbers.js'
import { readFitOptions } from '../inputs/options.js'
import type { Label } from '../inputs/types.js'
import type { Kind } from '../wasm/kinds.js'
import { Fitted, type Given, type Settings } from '../wlearn/fit.js'
import { manifestEntry, type Names, readNames } from '../wlrn/names.js'
import type { Description } from '../wlrn/payload.js'
import type { Manifest } from '../wlrn/read.js'
import { writeBundle } from '../wlrn/write.js'
import { codeClasses, type Target } from './classes.js'
import { Handle } from './handle.js'
import type { Scorer } from './scorer.js'
import { Search } from './search.js'
import { select, without } from './settings.js'

export class Fit extends Fitted<Handle> {
  readonly #description: Description
  /** The published package also writes labels such as 0.5, which are no codes of ours. */
  readonly #coded: boolean

  private constructor(handle: Handle, description: Description, names: Names) {
    super(handle, names)
    this.#description = description
    this.#coded = handle.facts.classes.every(isCode)
  }

  static train(kind: Kind, params: Settings, given: Given): Fit {
    const { coded, rows, report, adopt } = Fit.#prepare(kind, params, given)
    return adopt(Handle.fit(kind, coded, rows, report))
  }

  static async trainWith(scorer: Scorer, kind: Kind, params: Settings, given: Given): Promise<Fit> {
    const { coded, rows, report, adopt } = Fit.#prepare(kind, params, given)
    return adopt(await new Search(kind, coded, rows).run(scorer, report))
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
    const x = readFeatures(given.X)
    const { y, labels, coded, kept }: Target =
      kind === 'classifier'
        ? codeClasses(given.y, params)
        : { y: readTargets(given.y), coded: params, kept: params }
    const adopt = (handle: Handle): Fit =>
      freeOnFailure(handle, () => {
        const description = handle.manifest()
        description.params = { ...without(kept, 'nJobs'), ...(description.params as Settings) }
        return new Fit(handle, description, { featureNames: x.names, labels })
      })
    return { coded, rows: { x, y, weights }, report, adopt }
  }

  /** The file's own account of the model is kept, so that it is saved again as it was. */
  static load(manifest: Manifest, artifact: Description['artifact'], payload: Uint8Array): Fit {
    const { typeId, params = {}, metadata } = manifest
    const description = { typeId, params, ...(metadata !== undefined && { metadata }), artifact }
    const handle = Handle.load(description, payload)
    return freeOnFailure(handle, () => {
      // A legacy file may state no media type, and a bundle may not state an empty one.
      if (!artifact.mediaType) description.artifact = handle.manifest().artifact
      return new Fit(handle, description, readNames(manifest, handle.facts))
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

  /** The y of a score, as the engine reads it. */
  readTarget(y: unknown): Numbers {
    const { classes } = this.handle.facts
    if (classes.length > 0 && this.#coded) return recodeLabels(y, classes, this.extras.labels)
    return readTargets(y)
  }

  get codes(): Int32Array | Float64Array {
    const { classes } = this.handle.facts
    return this.#coded ? Int32Array.from(classes) : Float64Array.from(classes)
  }

  /** The labels that the engine's numbers stand for. */
  decode(codes: ArrayLike<number>): Int32Array | Float64Array | Label[] {
    return this.#coded ? decodeLabels(codes, this.extras.labels) : Float64Array.from(codes)
  }

  /** The engine's JSON of formulas, with each one's class under the caller's label. */
  parseFormulas(json: string): unknown {
    return JSON.parse(json, (key, value) =>
      key === 'classLabel' ? this.decode([value])[0] : value,
    )
  }

  toBytes(): Uint8Array {
    return writeBundle(this.#description, this.handle.payload(), manifestEntry(this.extras))
  }
}
