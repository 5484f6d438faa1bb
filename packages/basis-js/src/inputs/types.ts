// The shapes in which callers hold data.

/** Booleans count as 0 and 1. */
export type Numeric = number | boolean | bigint

/** Text is a level, or spells a number, a date or a duration. `null`, `undefined`, NaN and blank text are missing. */
export type Cell = Numeric | string | Date | null | undefined

/** Row-major: the cell at row r and column c is `data[r * cols + c]`. */
export interface Matrix<Data = Float64Array> {
  data: Data
  rows: number
  cols: number
}

/** Rows as arrays, records whose keys name the columns, an object of columns, or one flat array. */
export type Table<Value> =
  | readonly ArrayLike<Value>[]
  | readonly object[]
  | { readonly [name: string]: ArrayLike<Value> }
  | Matrix<ArrayLike<Value>>

/** A list of texts in one cell is its tags. */
export type Features = Table<Cell | readonly string[]>

/** One value per row, or a row of values for each. */
export type Targets = ArrayLike<Numeric | string> | Table<Numeric | string>

/** A number is whole, except in a model that Python fitted on a pandas categorical. */
export type Label = number | bigint | string | boolean

/** One label per row. */
export type Labels = ArrayLike<Label> | readonly ArrayLike<Label>[] | Matrix<ArrayLike<Label>>

export interface ScoreOptions {
  /** Not normalised. A row of weight 0 acts as if it were deleted. */
  sampleWeight?: ArrayLike<Numeric | string> | null | undefined
}

export interface FitOptions extends ScoreOptions {
  /** Gets the stage and the fraction of it that is done. Throwing from it stops the fit. */
  onProgress?: ((stage: string, fraction: number) => void) | null | undefined
}

export interface EstimatorFitOptions extends FitOptions {
  /** A value per row. Rows of one group are held out together, so settings suit new groups. */
  groups?: ArrayLike<Label | Date> | null | undefined
}

export interface ClassifierBatchOptions extends ScoreOptions {
  /** Every label that will ever appear. The first call of `partialFit` needs it. */
  classes?: ArrayLike<Label> | ReadonlySet<Label> | null | undefined
}

export interface SaveOptions {
  /** False gives the smaller file that `fit` would, from which `partialFit` cannot carry on. */
  withState?: boolean | undefined
}
