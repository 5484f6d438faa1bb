// The life cycle that wlearn expects of a model: parameters, one fit at a time, files, disposal.

import { freeOnFailure } from '../base/cleanup.js'
import { deepCopy, withoutUndefined } from '../base/copy.js'
import { failure, invalid } from '../base/errors.js'
import { isRecord, show } from '../base/values.js'
import type { Kind } from '../wasm/kinds.js'
import type { Fitted, Settings } from './fit.js'

/** What `create` and `load` give a constructor, once the engine is running. */
export class Start<Fit extends Fitted> {
  constructor(
    readonly kind: Kind,
    readonly className: string,
    /** Checks a complete set of parameters, and returns those to keep as JSON values. */
    readonly accept: (params: Settings) => Settings,
    readonly params: Settings,
    readonly fit?: Fit,
  ) {}
}

/** The result of `work`, or a rejection as soon as the model is disposed of. */
type WhileAlive = <Value>(work: () => Value | PromiseLike<Value>) => Promise<Value>

export abstract class Model<Params, Kept, Fit extends Fitted> {
  readonly #kind: Kind
  readonly #className: string
  readonly #accept: (params: Settings) => Settings
  #params: Settings
  #fit: Fit | undefined
  #disposed = false
  #awaitingFit = false
  #interrupt: ((error: Error) => void) | undefined

  /** Use `create` or `load`. */
  constructor(start: Start<Fit>) {
    if (!(start instanceof Start)) {
      throw invalid('the engine starts asynchronously: use `await create(params)` instead of `new`')
    }
    this.#kind = start.kind
    this.#className = start.className
    this.#accept = start.accept
    this.#params = start.params
    this.#fit = start.fit
  }

  /** Whether the model is ready to use. */
  get isFitted(): boolean {
    return this.#fit !== undefined
  }

  /** The number of input columns. */
  get nFeaturesIn(): number {
    return this.fitted().handle.facts.nFeatures
  }

  /** The names of the input columns, after a fit on named columns or, in Python, on a DataFrame. */
  get featureNamesIn(): string[] | undefined {
    return this.fitted().handle.facts.featureNames?.slice()
  }

  /** The parameters as they were given, with defaults filled in, as JSON values. */
  getParams(): Kept {
    return deepCopy(this.#params, 'parameters') as Kept
  }

  /** A change to anything but `nJobs` discards the fit. A refused call changes nothing. */
  setParams(changes: Params): this {
    this.#checkIdle()
    const params = this.#accept(this.merge(this.#params, copyParams(changes)))
    if (!this.fitSurvives(this.#params, params)) this.#replaceFit(undefined)
    this.#params = params
    return this
  }

  /** The model as a WLRN bundle, which Python opens too. */
  save(): Uint8Array {
    return this.fitted().toBytes()
  }

  /** Frees the fit for good, and rejects a pending one. It is safe to repeat. */
  dispose(): void {
    this.#disposed = true
    this.#interrupt?.(this.#disposedError())
    this.#replaceFit(undefined)
  }

  protected get kind(): Kind {
    return this.#kind
  }

  protected get className(): string {
    return this.#className
  }

  /** A model of the same class and parameters, which takes charge of this fit. */
  protected withFit(fit: Fit): this {
    const start = new Start(this.#kind, this.#className, this.#accept, this.#params, fit)
    return new (this.constructor as new (start: Start<Fit>) => this)(start)
  }

  protected merge(params: Settings, changes: Settings): Settings {
    return { ...params, ...changes }
  }

  protected fitSurvives(before: Settings, after: Settings): boolean {
    return fitAlike(before, after)
  }

  protected fitted(): Fit {
    this.#checkAlive()
    if (this.#fit) return this.#fit
    throw failure('NotFittedError', `this ${this.#className} is not fitted; call fit first`)
  }

  /** Keeps the new fit only if both `train` and `use` succeed, and returns the result of `use`. */
  protected refit<Result>(train: (params: Settings) => Fit, use: (fit: Fit) => Result): Result {
    this.#checkIdle()
    const params = this.#params
    return this.#adopt(params, train(params), use)
  }

  /** `refit` for a `train` that waits, which it must do through `whileAlive`. */
  protected async refitLater<Result>(
    train: (params: Settings, whileAlive: WhileAlive) => Promise<Fit>,
    use: (fit: Fit) => Result,
  ): Promise<Result> {
    this.#checkIdle()
    const whileAlive: WhileAlive = (work) =>
      new Promise((resolve, reject) => {
        this.#checkAlive()
        this.#interrupt = reject
        Promise.resolve(work()).then(resolve, reject)
      })
    this.#awaitingFit = true
    try {
      return this.#adopt(this.#params, await train(this.#params, whileAlive), use)
    } finally {
      this.#awaitingFit = false
      this.#interrupt = undefined
    }
  }

  #adopt<Result>(params: Settings, fit: Fit, use: (fit: Fit) => Result): Result {
    return freeOnFailure(fit, () => {
      const result = use(fit)
      // A progress callback can reach the model while it is being fitted.
      this.#checkAlive()
      if (!fitAlike(params, this.#params)) {
        throw failure('CancelledError', 'the parameters were changed during the fit')
      }
      this.#replaceFit(fit)
      return result
    })
  }

  #replaceFit(fit: Fit | undefined): void {
    this.#fit?.free()
    this.#fit = fit
  }

  #checkIdle(): void {
    this.#checkAlive()
    if (this.#awaitingFit)
      throw invalid(`this ${this.#className} is being fitted; await that first`)
  }

  #checkAlive(): void {
    if (this.#disposed) throw this.#disposedError()
  }

  #disposedError(): Error {
    return failure('DisposedError', `this ${this.#className} has been disposed`)
  }
}

/** A copy of the caller's parameters, without those that are `undefined`. */
export function copyParams(params: unknown): Settings {
  if (params === undefined || params === null) return {}
  if (!isRecord(params)) {
    throw invalid(`parameters must be an object of names and values; got ${show(params)}`)
  }
  return deepCopy(withoutUndefined(params), 'parameters') as Settings
}

function fitAlike(first: Settings, second: Settings): boolean {
  return equal({ ...first, nJobs: null }, { ...second, nJobs: null })
}

function equal(first: unknown, second: unknown): boolean {
  if (Array.isArray(first) && Array.isArray(second)) return equal({ ...first }, { ...second })
  if (!isRecord(first) || !isRecord(second)) return first === second
  return Object.keys({ ...first, ...second }).every((key) => equal(first[key], second[key]))
}
