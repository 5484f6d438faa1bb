// All that a fitted basis model knows, in one object that never changes.
import { codedWeights, labelledWeights, weightMapping } from '../inputs/class-weight.js'
import { encodeLabels, type LabelTable } from '../inputs/labels.js'
import { type Numbers, readFeatures, readTargets } from '../inputs/numbers.js'
import { readFitOptions } from '../inputs/options.js'
import type { Matrix } from '../inputs/types.js'
import type { Fitted, Settings } from '../wlearn/model.js'
import { checkManifest } from '../wlrn/payload.js'
import type { Bundle } from '../wlrn/read.js'
import { writeBundle } from '../wlrn/write.js'
import { type Extras, readExtras, readIntervals, writeExtras } from './extras.js'
import { Handle, type Output } from './handle.js'
import { type BasisEngine, KINDS, type Kind } from './native.js'

export class Fit implements Fitted {
  private constructor(
    readonly handle: Handle,
    readonly extras: Extras,
  ) {}

  static train(
    engine: BasisEngine,
    kind: Kind,
    params: Settings,
    given: { X: unknown; y: unknown; options: unknown },
  ): Fit {
    const { weights, report } = readFitOptions(given.options)
    const x = readFeatures(given.X)
    const { y, labels } = readTarget(kind, params, given.y)
    const mapping = weightMapping(params.classWeight)
    const pairs = mapping && labelledWeights(mapping, labels)
    const coded = pairs ? { ...params, classWeight: codedWeights(pairs, labels) } : params
    return new Fit(Handle.fit(engine, kind, coded, { x, y, weights }, report), {
      featureNames: x.names,
      labels,
      auto: KINDS[kind].automatic.filter((name) => params[name] === 'auto'),
      precision: params.precision === 'float32' ? 'float32' : undefined,
      classWeight: typeof params.classWeight === 'string' ? params.classWeight : pairs,
    })
  }

  static load(engine: BasisEngine, bundle: Bundle, payload: Uint8Array): Fit {
    const handle = Handle.load(engine, payload, readIntervals(bundle.manifest))
    try {
      checkManifest(bundle, handle.manifest())
      return new Fit(handle, readExtras(bundle.manifest, handle.facts))
    } catch (error) {
      handle.free()
      throw error
    }
  }

  /** The parameters as the caller of `fit` had them, apart from nJobs. */
  givenParams(): Settings {
    const { auto, precision, classWeight } = this.extras
    return {
      ...this.handle.facts.params,
      ...(precision !== undefined && { precision }),
      ...(classWeight !== undefined && { classWeight }),
      ...Object.fromEntries(auto.map((name) => [name, 'auto'])),
    }
  }

  readFeatures(X: unknown): Numbers {
    return readFeatures(X, { count: this.handle.facts.nFeatures, names: this.extras.featureNames })
  }

  evaluate(output: Output, X: unknown): Matrix {
    return this.handle.evaluate(output, this.readFeatures(X))
  }

  toBytes(): Uint8Array {
    const { handle, extras } = this
    return writeBundle(handle.manifest(), handle.payload(), writeExtras(extras, handle.facts))
  }

  free(): void {
    this.handle.free()
  }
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
