// What FormulaVerifier takes and gives.
import type { Reporter } from '../inputs/options.js'
import type { FamilyTerm, Formula, TreeNode } from './formula.js'

/** A model's formula, one written by hand with only the members that count, or either as JSON. */
export type VerifiedFormula =
  | Formula
  | { nodes: readonly Partial<TreeNode>[] }
  | { bias: number; terms: readonly Partial<FamilyTerm>[] }
  | string

/** `[low, high]` per feature, in order or by name. An end that is null or infinite is open. */
export type Bounds =
  readonly ArrayLike<number | null>[] | Readonly<Record<string, ArrayLike<number | null>>>

interface Scope {
  /** By default, every input that the formula can read. */
  bounds?: Bounds | undefined
  /** How many times a check may evaluate the formula over a box. The default is 50000. */
  effort?: number | undefined
}

interface Claim extends Scope {
  /** Suspects, to be tried first. */
  points?: readonly ArrayLike<number>[] | undefined
}

interface TolerantClaim extends Claim {
  tolerance?: number | undefined
}

export type Check =
  | 'domain'
  | 'range'
  | 'monotonicity'
  | (Claim & { kind: 'domain' })
  | (TolerantClaim & { kind: 'range'; low?: number | undefined; high?: number | undefined })
  | (TolerantClaim & {
      kind: 'monotonicity'
      feature?: number | string | undefined
      direction?: 'increasing' | 'decreasing' | 1 | -1 | undefined
    })
  | (TolerantClaim & { kind: 'equivalence'; other: VerifiedFormula })

export interface VerifyOptions extends Scope {
  /** The default is `['domain']`. */
  checks?: readonly Check[] | undefined
  nFeatures?: number | undefined
  featureNames?: readonly string[] | undefined
  /** Throw from it to cancel. */
  onProgress?: Reporter | undefined
}

export interface ModelVerifyOptions extends Omit<VerifyOptions, 'nFeatures' | 'featureNames'> {
  /** Which formula, as in `formula()`. */
  index?: number | undefined
}

export type VerifyStatus = 'proved' | 'counterexample' | 'unknown' | 'unsupported'

export interface CheckResult {
  check: string
  status: VerifyStatus
  reason?: string
  method?: 'intervals' | 'algebra' | 'affine'
  /** The box that the answer is about. */
  bounds?: [number, number][]
  tolerance?: number
  /** monotonicity, equivalence: how much further than that predictions can miss; null if unbounded. */
  rounding?: number | null
  /** range: an end is null if the formula may overflow. */
  enclosure?: [number | null, number | null]
  /** A counterexample to domain, range or equivalence. */
  point?: number[]
  value?: number
  otherValue?: number
  node?: number
  term?: number
  feature?: number
  direction?: 'increasing' | 'decreasing'
  /** monotonicity: the slope of an affine formula. */
  coefficient?: number
  /** A counterexample to monotonicity. */
  low?: number[]
  high?: number[]
  lowValue?: number
  highValue?: number
}

export interface Verification {
  status: VerifyStatus
  results: CheckResult[]
}
