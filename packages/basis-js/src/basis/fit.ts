// All that a fitted basis model knows, in one object that never changes.

import { invalid } from '../base/errors.js'
import {
  checkSameClasses,
  decodeLabels,
  labelFrom,
  readClasses,
  readLabels,
} from '../inputs/labels.js'
import type { WeightPairs } from '../inputs/mappings.js'
import { readBatchOptions, readFitOptions } from '../inputs/options.js'
import { readFeatures, readTargets, type Table } from '../inputs/table.js'
import type { Label } from '../inputs/types.js'
import type { Kind } from '../wasm/kinds.js'
import { Fitted, type Given, type Settings } from '../wlearn/fit.js'
import type { Description } from '../wlrn/payload.js'
import { writeBundle } from '../wlrn/write.js'
import { Handle } from './handle.js'
import { stateParams } from './settings.js'

export class Fit extends Fitted<Handle> {
  static train(kind: Kind, params: Settings, given: Given): Fit {
    const others = kind === 'transformer' ? [] : ['groups']
    const { weights, groups, report } = readFitOptions(given.options, ...others)
    const [x, y] = [readFeatures(given.X), readTarget(kind, params, given.y)]
    return new Fit(Handle.fit(kind, stateParams(params, y), { x, y, weights, groups }, report))
  }

  /** A stream that has had its first batch. */
  static start(kind: Kind, params: Settings, given: Given): Fit {
    const { weights, classes } = readBatch(kind, given.options)
    const listed = classes === undefined ? undefined : readClasses(classes)
    const rows = { x: readFeatures(given.X), y: readTarget(kind, params, given.y), weights }
    const empty = Handle.start(kind, stateParams(params, listed ?? rows.y), rows, listed)
    try {
      return new Fit(empty.add(rows))
    } finally {
      empty.free()
    }
  }

  static load(manifest: Description, payload: Uint8Array): Fit {
    return new Fit(Handle.load(manifest, payload))
  }

  givenParams(): Settings {
    const { given } = this.handle.facts
    if (!Array.isArray(given.classWeight)) return given
    const pairs = given.classWeight as WeightPairs
    return { ...given, classWeight: pairs.map(([label, weight]) => [labelFrom(label), weight]) }
  }

  /** This stream with one more batch. */
  add(given: Given): Fit {
    const { kind, hasState, params, classes: codes } = this.handle.facts
    const { weights, classes } = readBatch(kind, given.options)
    // Without state, the engine has a better reason to give.
    if (classes !== undefined && hasState) checkSameClasses(classes, this.decode(codes))
    const [x, y] = [this.readFeatures(given.X), readTarget(kind, params, given.y)]
    return new Fit(this.handle.add({ x, y, weights }))
  }

  readOptionalFeatures(X: unknown): Table | undefined {
    return X === undefined || X === null ? undefined : this.readFeatures(X)
  }

  /** The labels that the engine's numbers stand for. */
  decode(codes: ArrayLike<number>): Int32Array | Label[] {
    return decodeLabels(codes, this.handle.facts.labels)
  }

  toBytes(withState = true): Uint8Array {
    return writeBundle(this.handle.manifest(withState), this.handle.payload(withState))
  }
}

function readBatch(kind: Kind, options: unknown): ReturnType<typeof readBatchOptions> {
  const batch = readBatchOptions(options)
  if (batch.classes === undefined || kind === 'classifier') return batch
  throw invalid('classes is for classifiers; a regressor takes none')
}

function readTarget(kind: Kind, params: Settings, y: unknown): Table | undefined {
  if (kind === 'regressor') return readTargets(y)
  if (kind === 'classifier') return readLabels(y)
  // A pipeline passes every step its y, in whatever form the last step wants it.
  if (y === undefined || y === null || params.sampling !== 'swim') return undefined
  return params.task === 'classification' ? readLabels(y) : readTargets(y)
}
