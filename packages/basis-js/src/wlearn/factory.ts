// The three classes of one entry, and how `create` and `load` get each to its constructor.
import { freeOnFailure } from '../base/cleanup.js'
import { invalid } from '../base/errors.js'
import { startEngine } from '../wasm/instance.js'
import type { Kind } from '../wasm/kinds.js'
import type { Bundle } from '../wlrn/read.js'
import type { Fitted, Settings } from './fit.js'
import { Loaders } from './loaders.js'
import { copyParams, Start } from './model.js'

interface Rules<Fit> {
  /** What the type ids begin with. */
  prefix: string
  kinds: Record<Kind, { className: string; versions: number[] }>
  /** Checks a complete set of parameters, and returns those to keep. */
  accept(kind: Kind, params: Settings): Settings
  /** Copies what it needs of a bundle. The result is called once the engine is running. */
  read(bundle: Bundle): () => Fit
}

export class Factory<Fit extends Fitted> {
  /** Every `create` and `load` looks for a core that has come late. */
  readonly loaders = new Loaders()
  readonly #rules: Rules<Fit>

  constructor(rules: Rules<Fit>) {
    this.#rules = rules
  }

  /** Says which class opens the files of each kind. */
  register(classes: Record<Kind, new (start: Start<Fit>) => unknown>): void {
    for (const kind of Object.keys(classes) as Kind[]) {
      const open = async (bundle: Bundle) => new classes[kind](await this.open(kind, bundle))
      this.loaders.add(this.#typeIds(kind), open)
    }
  }

  async create(kind: Kind, params: unknown): Promise<Start<Fit>> {
    const given = copyParams(params)
    await this.#ready()
    return this.#start(kind, given)
  }

  async open(kind: Kind, bundle: Bundle): Promise<Start<Fit>> {
    const { typeId } = bundle.manifest
    if (!this.#typeIds(kind).includes(typeId)) {
      const { className } = this.#rules.kinds[kind]
      throw invalid(`${className} cannot load a ${typeId}; load(bytes) picks the class`)
    }
    const load = this.#rules.read(bundle)
    await this.#ready()
    const fit = load()
    return freeOnFailure(fit, () => this.#start(kind, fit.givenParams(), fit))
  }

  #typeIds(kind: Kind): string[] {
    const { prefix, kinds } = this.#rules
    return kinds[kind].versions.map((version) => `${prefix}.${kind}@${version}`)
  }

  #ready(): Promise<void> {
    this.loaders.registerIfCoreIsNew()
    return startEngine()
  }

  #start(kind: Kind, given: Settings, fit?: Fit): Start<Fit> {
    const accept = (params: Settings) => this.#rules.accept(kind, params)
    return new Start(kind, this.#rules.kinds[kind].className, accept, accept(given), fit)
  }
}
