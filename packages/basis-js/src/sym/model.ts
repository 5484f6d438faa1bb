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
import { type Constant, INSPECT, parseConstants, printingAs } from './reports.js'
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
    checkIndex(index, fit.handle.facts.nFormulas)
    const reply = fit.handle.formula(index, format)
    return format === 'text' ? reply : (fit.parseFormulas(reply) as Formula)
  }

  /** The best formulas found, each with its `text`, losses and `complexity`. It prints as a table. */
  frontier(): FrontierEntry[] {
    const fit = this.fitted()
    const entries = fit.parseFormulas(fit.handle.frontier()) as FrontierEntry[]
    return printingAs(fit.handle.frontier('basis_sym_frontier_table'), entries)
  }

  /**
   * A new model that uses, and saves, that entry of `frontier()`. With more than two classes, it
   * replaces the formula of its own class. A transformer gets it as its only column.
   */
  select(index: number): this {
    const fit = this.fitted()
    checkIndex(index, Math.max(fit.handle.facts.nFrontier, 1))
    return this.withFit(fit.select(index))
  }

  /** The fitted constants: a template's by its names, and any others as c0, c1, and so on. */
  constants(options?: Pick<FormulaOptions, 'index'>): Record<string, Constant> {
    const { handle } = this.fitted()
    const { index = 0 } = readOptions(options, ['index'])
    checkIndex(index, handle.facts.nFormulas)
    return parseConstants(handle.constants(index))
  }

  /** The class, and the formulas once there are any. */
  override toString(): string {
    const count = this.isFitted ? this.nOutputs : 0
    const texts = Array.from({ length: count }, (_, index) =>
      this.formula({ format: 'text', index }),
    )
    return [this.className, ...texts].join('\n// ')
  }

  [INSPECT](): string {
    return this.toString()
  }

  /** Proves or refutes claims about one formula. Features may be given by column name. */
  verify(
    checks?: readonly Check[] | ModelVerifyOptions,
    options?: ModelVerifyOptions,
  ): Verification {
    return verifyModel(this, checks, options)
  }

  /** `converged` is false if a template's constants did not settle on one minimum. */
  get fitInfo(): { converged: boolean } {
    return { converged: this.fitted().handle.facts.converged }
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
      ...(this.kind === 'regressor' && strategy === 'tree' && { predictInterval: true }),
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

export function checkIndex(index: unknown, count: number): asserts index is number {
  if (typeof index !== 'number' || !Number.isInteger(index) || index < 0 || index >= count) {
    throw invalid(`index must be an integer from 0 to ${count - 1}; got ${show(index)}`)
  }
}
