// The parameters' types. The engine holds every default, range and rule.
// They are aliases, since an interface does not pass for core's `Record<string, unknown>`.
import type { Label } from '../inputs/types.js'

export type Strategy = 'tree' | 'family'
export type Backend = 'c' | 'polygrad'

export type Selection = {
  strategy: Strategy
  backend: Backend
}

export type SharedSettings = {
  /** Search for an expression (the default), or for a bias plus weighted terms. */
  strategy: Strategy
  /** What scores the candidates. Only 'c' can fit; files from either load. */
  backend: Backend
  /** The older name for a strategy together with a backend. */
  engine: 'c' | 'wasm' | 'c-wasm' | 'auto' | 'pg-family'
  /** Candidates per generation. */
  population: number
  /** The most generations for each formula. */
  generations: number
  /** The most formulas kept for `frontier`. */
  frontierSize: number
  /** The operators that may appear. */
  operatorSet: 'basic' | 'smooth' | 'full'
  /** Operator names or ids, in place of `operatorSet`. */
  operators: 'basic' | 'smooth' | 'full' | readonly (string | number)[]
  /** The share of the rows that ranks candidates and fits no constants. */
  validationFraction: number
  /** The price of a unit of complexity, in units of the loss. */
  complexityPenalty: number | 'auto'
  /** Stop after this many generations without a gain; 0 is never. */
  earlyStopRounds: number
  /** The least gain that counts: a share of a tree's objective, or an amount of a family's. */
  tol: number
  /** What the search minimises. 'auto' learns a tree's noise; a family always uses 'mse'. */
  loss: 'mse' | 'mae' | 'huber' | 'logloss' | 'auto'
  /** The same seed and data give the same model. */
  seed: number
  /** Checked by fit, so that Python's settings carry over. WebAssembly runs on one thread. */
  nJobs: number
}

/** `fit` refuses these with a family. */
export type TreeSettings = {
  /** The most nodes in a formula. */
  maxNodes: number
  /** Where the Huber loss turns linear, in the units of y. */
  huberDelta: number
  /** How the formula is picked from the frontier. */
  finalSelector: 'objective' | 'loss' | 'score' | 'validloss' | 'validationloss'
}

/** `fit` refuses these with a tree. */
export type FamilySettings = {
  /** The number of terms. */
  terms: number
  /** Whether a term may read earlier terms. */
  hierarchical: boolean
  /** The penalty on the coefficients. */
  ridge: number
  /** The best candidates, which pass unchanged to the next generation. */
  eliteCount: number
  /** Separately bred parts of the population. */
  islands: number
  /** The chance of a structural change. */
  mutationRate: number
  /** The chance of mixing two parents. */
  crossoverRate: number
  /** The share of each island that is redrawn in each generation. */
  immigrantRate: number
  /** Polish during the search, every so many generations. */
  localRefineInterval: number
  /** How many of the best candidates are polished then. */
  localRefineCount: number
  /** Rounds of tuning the constants inside the terms. */
  polishPasses: number
  /** Trials per round from a common start; 0 tries one at a time. */
  polishBatchSize: number
  /** Coordinate search, or Levenberg-Marquardt. */
  polishMethod: 'coordinate' | 'lm'
  /** Search for constants relative to each column's mean and spread. */
  scaleAware: boolean
  /** The unit of `complexityPenalty` and `tol`. */
  lossScale: 'absolute' | 'target-variance'
  /** Candidates scored at a time. It never changes the result. */
  batchSize: number
  /** The precision of an outside scorer. */
  scorerDtype: 'float64' | 'float32'
}

export type RegressorSettings = Omit<SharedSettings, 'operatorSet'> &
  TreeSettings &
  FamilySettings & {
    /** The operators that may appear. A family also takes a list of names or ids. */
    operatorSet: SharedSettings['operators']
    /** For a tree: a formula whose other names than columns are fitted, and whose `f(a, b)` is searched. */
    template: string
    /**
     * For a tree: units such as `'kg*m/s^2'`, by column name and with y's under any other key, or
     * in the columns' order with y's last. Every formula is then consistent with them.
     */
    units: Readonly<Record<string, string>> | readonly string[]
  }

export type ClassifierSettings = Omit<RegressorSettings, 'huberDelta' | 'units'> & {
  /** Every label, in the order of the columns. The default is the sorted labels of y. */
  classes: ArrayLike<Label>
  /** Multiplies the weight of each row by that of its label; labels left out have 1. */
  classWeight:
    | 'balanced'
    | Record<string, number>
    | ReadonlyMap<Label, number>
    | readonly (readonly [Label, number])[]
}

export type TransformerSettings = SharedSettings &
  TreeSettings & {
    /** The most columns to give. */
    topK: number
  }

/** null stands for the strategy's default. */
export type Given<Settings> = { [Name in keyof Settings]?: Settings[Name] | null | undefined }

export type RegressorParams = Given<RegressorSettings> & {
  /** wlearn passes it. */
  task?: 'regression' | undefined
}

export type ClassifierParams = Given<ClassifierSettings> & {
  /** wlearn passes it. */
  task?: 'classification' | undefined
}

export type TransformerParams = Given<TransformerSettings>
