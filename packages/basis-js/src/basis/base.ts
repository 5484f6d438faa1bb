// What the regressor, the classifier and the transformer share: a fitted feature map.
import { invalid } from '../wlearn/errors.js'
import { Loaders } from '../wlearn/loaders.js'
import { copyParams, Model, type Settings, Start } from '../wlearn/model.js'
import { payloadOf } from '../wlrn/payload.js'
import type { Bundle } from '../wlrn/read.js'
import { Fit, type Given } from './fit.js'
import { type BasisEngine, type Kind, startEngine } from './native.js'
import type { Resolved } from './params.js'
import { acceptParams } from './settings.js'

export class BasisStart extends Start<Fit> {
  constructor(
    readonly engine: BasisEngine,
    readonly kind: Kind,
    given: Settings,
    fit?: Fit,
  ) {
    const accept = (params: Settings) => acceptParams(engine, kind, params)
    super(FAMILY[kind].className, accept, accept(given), fit)
  }
}

const FAMILY = {
  regressor: { className: 'BasisRegressor', versions: [1, 2, 3] },
  classifier: { className: 'BasisClassifier', versions: [1, 2, 3] },
  transformer: { className: 'BasisTransformer', versions: [1, 2] },
}

export function typeIdsOf(kind: Kind): string[] {
  return FAMILY[kind].versions.map((version) => `wlearn.basis.${kind}@${version}`)
}

/** registry.ts fills it. Every `create` and `load` looks for a core that has come late. */
export const loaders = new Loaders()

export async function startNew(kind: Kind, params: unknown): Promise<BasisStart> {
  const given = copyParams(params)
  loaders.registerIfCoreIsNew()
  return new BasisStart(await startEngine(), kind, given)
}

export async function startLoaded(kind: Kind, bundle: Bundle): Promise<BasisStart> {
  const { typeId } = bundle.manifest
  if (!typeIdsOf(kind).includes(typeId)) {
    throw invalid(`${FAMILY[kind].className} cannot load a ${typeId}; load(bytes) picks the class`)
  }
  const payload = payloadOf(bundle)
  loaders.registerIfCoreIsNew()
  const engine = await startEngine()
  const fit = Fit.load(engine, bundle, payload)
  try {
    return new BasisStart(engine, kind, fit.givenParams(), fit)
  } catch (error) {
    fit.free()
    throw error
  }
}

export abstract class BasisModel<Params, Kept> extends Model<Params, Kept, Fit> {
  readonly #engine: BasisEngine
  readonly #kind: Kind

  /** Use `create` or `load`. */
  constructor(start: BasisStart) {
    super(start)
    this.#engine = start.engine
    this.#kind = start.kind
  }

  /** The number of input columns. */
  get nFeaturesIn(): number {
    return this.fitted().handle.facts.nFeatures
  }

  /** The names of the input columns, after a fit on objects or, in Python, on a DataFrame. */
  get featureNamesIn(): string[] | undefined {
    return this.fitted().extras.featureNames?.slice()
  }

  /** The number of units or landmarks in the fitted map. */
  get nComponents(): number {
    return this.fitted().handle.facts.nComponents
  }

  /** The parameters stored in the model, with what each `'auto'` became. */
  get resolvedParams(): Resolved<Kept> {
    return { ...this.fitted().handle.facts.params } as Resolved<Kept>
  }

  protected train<Result>(
    X: unknown,
    y: unknown,
    options: unknown,
    use: (fit: Fit) => Result,
  ): Result {
    return this.refit(
      (params) => Fit.train(this.#engine, this.#kind, params, { X, y, options }),
      use,
    )
  }

  protected addBatch(given: Given): void {
    this.refit(
      (params) =>
        this.isFitted
          ? this.fitted().add(given)
          : Fit.start(this.#engine, this.#kind, params, given),
      () => {},
    )
  }
}
