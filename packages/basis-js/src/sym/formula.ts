// Formulas as JSON.
import type { Label } from '../inputs/types.js'

/** Children are earlier nodes. An index that the operator does not use is -1. */
export interface TreeNode {
  op: string
  opId: number
  left: number
  right: number
  feature: number
  value: number
  /** For the op `level`: the template's name for it, and the level of each node from `right` on. */
  name?: string
  levels?: string[]
}

interface Merit {
  validLoss: number
  complexity: number
  objective: number
}

/** The last node is the result. */
export interface TreeFormula extends Merit {
  /** Only if it is evaluated in plain float64, without the published format's guards. */
  kind?: 'sym.tree.formula@2'
  nodes: TreeNode[]
  trainLoss: number
}

export interface TreeFrontierEntry extends TreeFormula {
  index: number
  text: string
}

/** Arithmetic joins two sources; any other operator takes `p0 * featureA + p1`. */
export interface FamilyTerm {
  op: string
  featureA: number
  featureB: number
  p0: number
  p1: number
  coefficient: number
}

interface FamilyMerit extends Merit {
  text: string
  bias: number
  loss: number
  classLabel?: Label
}

export interface FamilyFormula extends FamilyMerit {
  kind: string
  terms: FamilyTerm[]
  /** In a hierarchical formula, source `nFeatures + t` is term t. */
  nFeatures?: number
  sourceEncoding?: string
  role?: 'binary-margin' | 'one-vs-rest-margin'
}

/** Each array has an entry per term. */
export interface FamilyFrontierEntry extends FamilyMerit {
  terms: number
  fa: number[]
  fb: number[]
  op: number[]
  p0: number[]
  p1: number[]
  coef: number[]
  generation: number
  classIndex?: number
}

export type Formula = TreeFormula | FamilyFormula
export type FrontierEntry = TreeFrontierEntry | FamilyFrontierEntry

export interface FormulaOptions {
  format?: 'json' | 'text' | undefined
  /** A class, or a transformer's column. In a tree model, `nOutputs + i` is frontier entry i. */
  index?: number | undefined
}
