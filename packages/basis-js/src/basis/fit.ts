// All that a fitted basis model knows, in one object that never changes.

import { freeOnFailure } from '../base/cleanup.js'
import { invalid } from '../base/errors.js'
import { codedWeights, labelledWeights, weightMapping } from '../inputs/class-weight.js'
import {
  checkSameClasses,
  encodeClasses,
  encodeLabels,
  knownCodes,
  type LabelTable,
} from '../inputs/labels.js'
import { type Numbers, readFeatures, readTargets } from '../inputs/numbers.js'
import { readBatchOptions, readFitOptions } from '../inputs/options.js'
import type { Rows } from '../wasm/arena.js'
import type { Kind } from '../wasm/kinds.js'
import { Fitted, type Given, type Settings } from '../wlearn/fit.js'
import { checkManifest } from '../wlrn/payload.js'
import type { Bundle } from '../wlrn/read.js'
import { writeBundle } from '../wlrn/write.js'
import { type Extras, readExtras, readIntervals, writeExtras } from './extras.js'
import { Handle } from './handle.js'
import { RULES } from './settings.js'

export class Fit extends Fitted<Handle, Extras> {
  static train(kind: Kind, params: Settings, given: Given): Fit {
    const { weights, report } = readFitOptions(given.options)
    const x = readFeatures(given.X)
    const { y, labels } = readTarget(kind, params, given.y)
    const { coded, extras } = divide(kind, params, x, labels)
    return new Fit(Handle.fit(kind, coded, { x, y, weights }, report), extras)
  }

  /** A stream that has had its first batch. */
  static start(kind: Kind, params: Settings, given: Given): Fit {
    const { weights, classes } = readBatch(kind, given.options)
    const x = readFeatures(given.X)
    const listed = classes === undefined ? undefined : encodeClasses(classes)
    const { y, labels } = listed
      ? { y: knownCodes(given.y, listed.table), labels: listed.table }
      : readTarget(kind, params, given.y)
    const { coded, extras } = divide(kind, params, x, labels)
    const rows: Rows = { x, y, weights }
    const empty = Handle.start(kind, coded, rows, listed?.codes)
    try {
      return new Fit(empty.add(rows), extras)
    } finally {
      empty.free()
    }
  }

  static load(bundle: Bundle, payload: Uint8Array): Fit {
    const handle = Handle.load(payload, readIntervals(bundle.manifest))
    return freeOnFailure(handle, () => {
      checkManifest(bundle, handle.manifest(true))
      return new Fit(handle, readExtras(bundle.manifest, handle.facts))
    })
  }

  givenParams(): Settings {
    const { auto, precision, classWeight } = this.extras
    return {
      ...this.handle.facts.params,
      ...(precision !== undefined && { precision }),
      ...(classWeight !== undefined && { classWeight }),
      ...Object.fromEntries(auto.map((name) => [name, 'auto'])),
    }
  }

  /** This stream with one more batch. */
  add(given: Given): Fit {
    const { handle, extras } = this
    const { kind, hasState } = handle.facts
    const { weights, classes } = readBatch(kind, given.options)
    // Without state, the engine has a better reason to give.
    if (classes !== undefined && hasState)
      checkSameClasses(classes, handle.facts.classes, extras.labels)
    const x = this.readFeatures(given.X)
    const y = kind === 'classifier' ? knownCodes(given.y, extras.labels) : readTargets(given.y)
    return new Fit(handle.add({ x, y, weights }), extras)
  }

  toBytes(withState = true): Uint8Array {
    const { handle, extras } = this
    return writeBundle(
      handle.manifest(withState),
      handle.payload(withState),
      writeExtras(extras, handle.facts),
    )
  }
}

/** The caller's parameters as the engine takes them, and what a file keeps beside the payload. */
function divide(
  kind: Kind,
  params: Settings,
  x: Numbers,
  labels: LabelTable | undefined,
): { coded: Settings; extras: Extras } {
  const mapping = weightMapping(params.classWeight)
  const pairs = mapping && labelledWeights(mapping, labels)
  return {
    coded: pairs ? { ...params, classWeight: codedWeights(pairs, labels) } : params,
    extras: {
      featureNames: x.names,
      labels,
      auto: RULES[kind].automatic.filter((name) => params[name] === 'auto'),
      precision: params.precision === 'float32' ? 'float32' : undefined,
      classWeight: typeof params.classWeight === 'string' ? params.classWeight : pairs,
    },
  }
}

function readBatch(kind: Kind, options: unknown): ReturnType<typeof readBatchOptions> {
  const batch = readBatchOptions(options)
  if (batch.classes === undefined || kind === 'classifier') return batch
  throw invalid('classes is for classifiers; a regressor takes none')
}

function readTarget(
  kind: Kind,
  params: Settings,
  y: unknown,
): { y?: Numbers; labels?: LabelTable | undefined } {
  if (kind === 'regressor') return { y: readTargets(y) }
  if (kind === 'classifier') {
    const { codes, table } = encodeLabels(y)
    return { y: codes, labels: table }
  }
  // A pipeline passes every step its y, in whatever form the last step wants it.
  if (y === undefined || y === null || params.sampling !== 'swim') return {}
  return { y: params.task === 'classification' ? encodeLabels(y).codes : readTargets(y) }
}
