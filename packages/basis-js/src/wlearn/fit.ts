// The result of a fit. It never changes; a refit replaces it whole.
import { camelKeys } from '../base/values.js'
import type { Expected } from '../inputs/grid.js'
import { labelFrom } from '../inputs/labels.js'
import { readFeatures, type Table } from '../inputs/table.js'
import type { Label, Matrix } from '../inputs/types.js'

export type Settings = Record<string, unknown>

/** The arguments of `fit` or `partialFit`, as the caller passed them. */
export interface Given {
  X: unknown
  y: unknown
  options: unknown
}

/** What the engine says of any model. */
export interface CommonFacts extends Expected {
  classes: number[]
  /** The label of each code, unless the codes are the labels. */
  labels: Label[] | null
}

/** The engine's description of a model, in camelCase. */
export function parseFacts<Facts extends CommonFacts>(json: string): Facts {
  const { labels, ...facts } = JSON.parse(json)
  return { ...camelKeys(facts), labels: labels?.map(labelFrom) ?? null } as Facts
}

/** A model in the engine. */
export interface AnyHandle {
  readonly facts: CommonFacts
  evaluate(output: string, x: Table): Matrix
  free(): void
}

/** Reads rows for a model in the engine. */
export class Reader<Handle extends AnyHandle> {
  constructor(readonly handle: Handle) {}

  readFeatures(X: unknown): Table {
    return readFeatures(X, this.handle.facts)
  }

  /** `readFeatures` for a call with a result per row, which is allocated before X is checked. */
  readQuery(X: unknown): Table {
    const x = this.readFeatures(X)
    // The engine refuses a wrong width whatever the rows, and memory is never given back.
    return x.cols === this.handle.facts.nFeatures ? x : { ...x, rows: Math.min(x.rows, 1) }
  }

  evaluate(output: Parameters<Handle['evaluate']>[0], X: unknown): Matrix {
    return this.handle.evaluate(output, this.readQuery(X))
  }

  free(): void {
    this.handle.free()
  }
}

export abstract class Fitted<Handle extends AnyHandle = AnyHandle> extends Reader<Handle> {
  /** The parameters as the caller of `fit` had them, apart from nJobs. */
  abstract givenParams(): Settings

  abstract toBytes(): Uint8Array
}
