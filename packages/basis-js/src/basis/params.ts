// The parameters' types. The engine holds every default, range and rule.
// They are aliases, since an interface does not pass for core's `Record<string, unknown>`.
import type { Label } from '../inputs/types.js'

export type Method = 'elm' | 'rvfl' | 'rff' | 'nystrom'
export type Task = 'regression' | 'classification'

/** The parameters of the feature map, which every class has. */
export type MapSettings = {
  /** Random units, the same with the inputs appended, Fourier features, or a sampled kernel. */
  method: Method | 'auto'
  /** The number of units or landmarks. */
  nComponents: number | 'auto'
  /** The units of `elm` and `rvfl`. */
  activation: 'tanh' | 'relu' | 'sigmoid'
  /** How `elm` and `rvfl` draw their units: at random, or between pairs of training rows. */
  sampling: 'gaussian' | 'swim'
  /** The kernel of `nystrom`. */
  kernel: 'rbf' | 'matern32' | 'laplace' | 'auto'
  /** How quickly the kernel of `rff` or `nystrom` falls with distance. */
  gamma: number | 'auto'
  /** The size of the weights of `elm` and `rvfl`. */
  scale: number | 'auto'
  /** The names or positions of columns whose values are levels, even if they are numbers. */
  categorical: readonly (string | number)[] | null
  /** Fixes every random draw. */
  seed: number
  /** Checked and kept, so that Python's settings carry over. WebAssembly runs on one thread. */
  nJobs: number | null
}

export type ReadoutSettings = MapSettings & {
  /** The penalty on the readout. With ridge, 0 gives the minimum-norm least-squares solution. */
  alpha: number | 'auto'
  /** The gradient size at which a logistic fit has converged. */
  tol: number
  /** The most steps that a logistic fit may take. */
  maxIter: number
  /** How much work the default model gets. */
  effort: 'fast' | 'balanced' | 'best'
  /**
   * Columns, by name or position, in which the prediction never falls (1) or never rises (-1). For
   * a classifier that is the probability of the second of two classes. It needs the default model.
   */
  monotonic: Readonly<Record<string, 1 | -1>> | null
  /** Columns to read as words, whatever they look like. Otherwise the values decide. */
  text: readonly (string | number)[] | null
  /** The column that orders the rows, beyond whose last value the model forecasts; or `false`. */
  time: string | number | false
  /** The arithmetic of fitting. It is never inferred from the input. */
  precision: 'float64' | 'float32'
}

export type RegressorSettings = ReadoutSettings & {
  readout: 'ridge' | 'auto'
  /**
   * `poisson`, `gamma` and `tweedie` use a log link: for counts, for amounts, and for amounts that
   * are often 0. `huber` and `absolute_error` estimate the middle of y, and need the default model.
   */
  loss: 'squared_error' | 'poisson' | 'gamma' | 'tweedie' | 'huber' | 'absolute_error' | 'auto'
  /** A column, such as years insured, to which predictions are exactly proportional. */
  exposure: string | number | null
}

export type ClassifierSettings = ReadoutSettings & {
  /** Least squares on 0/1 indicators, or multinomial logistic regression. */
  readout: 'ridge' | 'logistic' | 'auto'
  /** Multiplies the weight of each row by that of its label; labels left out have 1. */
  classWeight: 'balanced' | Record<string, number> | null
  /**
   * For two classes: the probability above which `predict` gives the second, or the measure by
   * which held-out rows choose it. Probabilities stay as they are.
   */
  threshold: number | 'f1' | 'balanced_accuracy' | null
}

export type TransformerSettings = MapSettings & {
  /** Whether SWIM reads y as numbers or as labels. */
  task: Task
}

type Optional<Settings> = { [Name in keyof Settings]?: Settings[Name] | undefined }

export type RegressorParams = Optional<RegressorSettings> & {
  /** wlearn passes it. It is checked, and not kept. */
  task?: 'regression' | 'multioutput' | undefined
}

export type ClassifierParams = Optional<Omit<ClassifierSettings, 'classWeight'>> & {
  /** Multiplies the weight of each row by that of its label; labels left out have 1. */
  classWeight?:
    | ClassifierSettings['classWeight']
    | ReadonlyMap<Label, number>
    | readonly (readonly [Label, number])[]
    | undefined
  /** wlearn passes it. It is checked, and not kept. */
  task?: 'classification' | undefined
}

export type TransformerParams = Optional<TransformerSettings>

type Unstored = 'nJobs' | 'precision' | 'classWeight' | 'categorical'
type OfDefaultModel = 'effort' | 'loss' | 'monotonic' | 'text' | 'time' | 'exposure'

/** Parameters that fit the same model again. `'auto'` stays where no one value would. */
export type Resolved<Settings> = Omit<Settings, Unstored | OfDefaultModel | 'threshold'> &
  Partial<Pick<Settings, keyof Settings & (OfDefaultModel | 'categorical' | 'threshold')>>
