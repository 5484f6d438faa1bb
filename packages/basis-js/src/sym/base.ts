// What the three symbolic models share: parameters as given, a search, and its formulas.
import { readOptions } from '../inputs/options.js'
import type { Features } from '../inputs/types.js'
import { isRecord, show } from '../inputs/values.js'
import { invalid } from '../wlearn/errors.js'
import { Loaders } from '../wlearn/loaders.js'
import { copyParams, Model, type Settings, Start } from '../wlearn/model.js'
import { namedPayload } from '../wlrn/payload.js'
import type { Bundle } from '../wlrn/read.js'
import { Fit, freeOnFailure, type Given } from './fit.js'
import type { Formula, FormulaOptions, FrontierEntry } from './formula.js'
import { type Kind, type SymEngine, startEngine } from './native.js'
import type { Backend, Selection, Strategy } from './params.js'
import type { Scorer } from './scorer.js'
import { acceptParams, select, without } from './settings.js'
import type { Check, ModelVerifyOptions, Verification } from './verification.js'
import { verifyModel } from './verifier.js'

/** What wlearn may ask of a symbolic model. */
export interface Capabilities {
  classifier: boolean
  regressor: boolean
  transformer: boolean
  predictProba: boolean
  decisionFunction: boolean
  sampleWeight: boolean
  csr: boolean
  earlyStopping: boolean
  featureImportances: boolean
  formulas: boolean
  strategies: Strategy[]
  backends: Backend[]
  activeStrategy: Strategy
  activeBackend: Backend
  polygradRefinement: boolean
}

const FAMILY = {
  regressor: { className: 'SymbolicRegressor', versions: [1, 2, 3] },
  classifier: { className: 'SymbolicClassifier', versions: [1, 2, 3] },
  transformer: { className: 'FormulaTransformer', versions: [1] },
}

export class SymStart extends Start<Fit> {
  constructor(
    readonly engine: SymEngine,
    readonly kind: Kind,
    given: Settings,
    fit?: Fit,
  ) {
    const accept = (params: Settings) => acceptParams(engine, kind, params)
    super(FAMILY[kind].className, accept, accept(given), fit)
  }
}

export function typeIdsOf(kind: Kind): string[] {
  return FAMILY[kind].versions.map((version) => `wlearn.sym.${kind}@${version}`)
}

/** registry.ts fills it. Every `create` and `load` looks for a core that has come late. */
export const loaders = new Loaders()

export async function startNew(kind: Kind, params: unknown): Promise<SymStart> {
  const given = copyParams(params)
  loaders.registerIfCoreIsNew()
  return new SymStart(await startEngine(), kind, given)
}

export async function startLoaded(kind: Kind, bundle: Bundle): Promise<SymStart> {
  const { manifest } = bundle
  if (!typeIdsOf(kind).includes(manifest.typeId)) {
    throw invalid(
      `${FAMILY[kind].className} cannot load a ${manifest.typeId}; load(bytes) picks the class`,
    )
  }
  const { artifact, payload } = namedPayload(bundle, 'model')
  loaders.registerIfCoreIsNew()
  const engine = await startEngine()
  const fit = Fit.load(engine, manifest, artifact, payload)
  return freeOnFailure(fit, () => new SymStart(engine, kind, fit.givenParams(), fit))
}

export abstract class SymbolicModel<Params> extends Model<Params, Params & Selection, Fit> {
  readonly #engine: SymEngine
  readonly #kind: Kind

  /** Use `create` or `load`. */
  constructor(start: SymStart) {
    super(start)
    this.#engine = start.engine
    this.#kind = start.kind
  }

  /** The parameters that were given, in the caller's spelling, with strategy and backend. */
  override getParams(): Params & Selection {
    const given = super.getParams()
    return { ...given, ...this.#select(given as Settings) }
  }

  /**
   * Changes the parameters of the next fit; null restores a default. The present fit stays unless
   * the strategy or the backend changes. A refused call changes nothing.
   */
  override setParams(changes: Params): this {
    return super.setParams(changes)
  }

  /** The formulas' values: rows × `nOutputs`, row-major. Two classes have one formula. */
  decisionFunction(X: Features): Float64Array {
    return this.fitted().evaluate('scores', X).data
  }

  /** One formula, in terms of the column names if the model has any. */
  formula(options: FormulaOptions & { format: 'text' }): string
  formula(options?: FormulaOptions & { format?: 'json' | undefined }): Formula
  formula(options?: FormulaOptions): Formula | string
  formula(options?: FormulaOptions): Formula | string {
    const fit = this.fitted()
    const { format = 'json', index = 0 } = readOptions(options, ['format', 'index'])
    if (format !== 'json' && format !== 'text') {
      throw invalid(`format must be one of 'json', 'text'; got ${show(format)}`)
    }
    const last = fit.handle.facts.nFormulas - 1
    if (typeof index !== 'number' || !Number.isInteger(index) || index < 0 || index > last) {
      throw invalid(`index must be an integer from 0 to ${last}; got ${show(index)}`)
    }
    const reply = fit.handle.formula(index, format, fit.names.featureNames)
    return format === 'text' ? reply : (fit.parseFormulas(reply) as Formula)
  }

  /** The best formulas found, each with its `text`, losses and `complexity`. */
  frontier(): FrontierEntry[] {
    const fit = this.fitted()
    return fit.parseFormulas(fit.handle.frontier(fit.names.featureNames)) as FrontierEntry[]
  }

  /** Proves or refutes claims about one formula. Features may be given by column name. */
  verify(
    checks?: readonly Check[] | ModelVerifyOptions,
    options?: ModelVerifyOptions,
  ): Verification {
    return verifyModel(this, checks, options)
  }

  /** The number of input columns. */
  get nFeatures(): number {
    return this.fitted().handle.facts.nFeatures
  }

  /** `nFeatures`, under the name that the basis models give it. */
  get nFeaturesIn(): number {
    return this.nFeatures
  }

  /** The names of the input columns, after a fit on objects or, in Python, on a DataFrame. */
  get featureNamesIn(): string[] | undefined {
    return this.fitted().names.featureNames?.slice()
  }

  /** The number of formulas that the model evaluates. */
  get nOutputs(): number {
    return this.fitted().handle.facts.nOutputs
  }

  /** The number of classes, which is 0 outside classification. */
  get nClasses(): number {
    return this.fitted().handle.facts.classes.length
  }

  /** The numbers that stand for the labels in wlearn and in files, in column order. */
  get classes(): Int32Array | Float64Array {
    return this.fitted().codes
  }

  get capabilities(): Capabilities {
    const { strategy, backend } = this.getParams()
    const [classifier, transformer] = [this.#kind === 'classifier', this.#kind === 'transformer']
    return {
      classifier,
      regressor: this.#kind === 'regressor',
      transformer,
      predictProba: classifier,
      decisionFunction: classifier,
      sampleWeight: true,
      csr: false,
      earlyStopping: false,
      featureImportances: false,
      formulas: true,
      strategies: transformer ? ['tree'] : ['tree', 'family'],
      backends: ['c'],
      activeStrategy: strategy,
      activeBackend: backend,
      polygradRefinement: false,
    }
  }

  /** With a scorer among the options, the result and every error come through a Promise. */
  protected train<Result>(given: Given, use: (fit: Fit) => Result): Result | Promise<Result> {
    const scorer = isRecord(given.options) ? (given.options.scorer ?? undefined) : undefined
    if (scorer === undefined) {
      return this.refit((params) => Fit.train(this.#engine, this.#kind, params, given), use)
    }
    return this.refitLater((params, checkAlive) => {
      if (typeof scorer !== 'function') {
        throw invalid(`scorer must be a function of a batch; got ${show(scorer)}`)
      }
      const whileAlive: Scorer = (batch) => {
        checkAlive()
        return scorer(batch)
      }
      return Fit.trainWith(whileAlive, this.#engine, this.#kind, params, given)
    }, use)
  }

  protected override merge(params: Settings, changes: Settings): Settings {
    return { ...without(params, ...Object.keys(changes)), ...changes }
  }

  protected override fitSurvives(before: Settings, after: Settings): boolean {
    const [old, next] = [this.#select(before), this.#select(after)]
    return old.strategy === next.strategy && old.backend === next.backend
  }

  #select(params: Settings): Selection {
    return select(this.#engine, this.#kind, params)
  }
}
