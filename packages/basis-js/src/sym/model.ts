// What the three symbolic models share: parameters as given, a search, and its formulas.

import { invalid } from '../base/errors.js'
import { show } from '../base/values.js'
import { readOptions, scorerOf } from '../inputs/options.js'
import type { Features } from '../inputs/types.js'
import { capabilitiesOf, type Capabilities as Flags } from '../wlearn/capabilities.js'
import type { Given, Settings } from '../wlearn/fit.js'
import { Model } from '../wlearn/model.js'
import { Fit } from './fit.js'
import type { Formula, FormulaOptions, FrontierEntry } from './formula.js'
import type { Backend, Selection, Strategy } from './params.js'
import { select, without } from './settings.js'
import type { Check, ModelVerifyOptions, Verification } from './verification.js'
import { verifyModel } from './verifier.js'

/** What wlearn may ask of a symbolic model. */
export type Capabilities<IsTransformer extends boolean = boolean> = Flags & {
  transformer: IsTransformer
  formulas: boolean
  strategies: Strategy[]
  backends: Backend[]
  activeStrategy: Strategy
  activeBackend: Backend
  polygradRefinement: boolean
}

export abstract class SymbolicModel<Params, IsTransformer extends boolean> extends Model<
  Params,
  Params & Selection,
  Fit
> {
  /** The parameters that were given, in the caller's spelling, with strategy and backend. */
  override getParams(): Params & Selection {
    const given = super.getParams()
    return { ...given, ...select(this.kind, given as Settings) }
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
    const reply = fit.handle.formula(index, format)
    return format === 'text' ? reply : (fit.parseFormulas(reply) as Formula)
  }

  /** The best formulas found, each with its `text`, losses and `complexity`. */
  frontier(): FrontierEntry[] {
    const fit = this.fitted()
    return fit.parseFormulas(fit.handle.frontier()) as FrontierEntry[]
  }

  /** Proves or refutes claims about one formula. Features may be given by column name. */
  verify(
    checks?: readonly Check[] | ModelVerifyOptions,
    options?: ModelVerifyOptions,
  ): Verification {
    return verifyModel(this, checks, options)
  }

  /** `nFeaturesIn`, under the name that wlearn-sym gives it. */
  get nFeatures(): number {
    return this.nFeaturesIn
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

  get capabilities(): Capabilities<IsTransformer> {
    const { strategy, backend } = this.getParams()
    const transformer = this.kind === 'transformer'
    return {
      ...capabilitiesOf(this.kind),
      transformer,
      formulas: true,
      strategies: transformer ? ['tree'] : ['tree', 'family'],
      backends: ['c'],
      activeStrategy: strategy,
      activeBackend: backend,
      polygradRefinement: false,
    } as Capabilities<IsTransformer>
  }

  /** With a scorer among the options, the result and every error come through a Promise. */
  protected train<Result>(given: Given, use: (fit: Fit) => Result): Result | Promise<Result> {
    const scorer = scorerOf(given.options)
    if (scorer === undefined) {
      return this.refit((params) => Fit.train(this.kind, params, given), use)
    }
    return this.refitLater((params, whileAlive) => {
      if (typeof scorer !== 'function') {
        throw invalid(`scorer must be a function of a batch; got ${show(scorer)}`)
      }
      return Fit.trainWith((batch) => whileAlive(() => scorer(batch)), this.kind, params, given)
    }, use)
  }

  protected override merge(params: Settings, changes: Settings): Settings {
    return { ...without(params, ...Object.keys(changes)), ...changes }
  }

  protected override fitSurvives(before: Settings, after: Settings): boolean {
    const [old, next] = [select(this.kind, before), select(this.kind, after)]
    return old.strategy === next.strategy && old.backend === next.backend
  }
}
