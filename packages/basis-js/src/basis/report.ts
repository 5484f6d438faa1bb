// What `report` and `check` return. Whatever a model does not know is null.

/** Something that deserves a look. It quotes no cell. */
export interface Note {
  kind: string
  /** A name, or a position if the columns have no names. */
  column: string | number | null
  count: number
  message: string
}

/** What the fit read, tried and kept. */
export interface Report {
  /** The measure of all the errors below. */
  metric: 'rmse' | 'log_loss'
  /** The error on held-out rows; a list for several outputs. */
  score: number | (number | null)[] | null
  /** The best constant's error on those rows. */
  baseline: number | (number | null)[] | null
  /** The scale of scores, contributions and effects; null if the outputs differ. */
  link: 'identity' | 'log' | 'logit' | 'softmax' | null
  columns: { name: string | number; kind: string; levels: number; gaps: boolean }[]
  /** The column beyond whose last value the model forecasts, and those that tell its series apart. */
  time: string | number | null
  series: (string | number)[]
  /** Only under that loss. */
  tweediePower?: number
  /** One with a weight of 0 was tried and dropped. */
  members: {
    name: string
    weight: number
    error: number | null
    /** The first output that it was fitted to. */
    output: number
    /** Whether it serves beyond the training times. */
    forecasts: boolean
  }[]
  notes: Note[]
}

/** How some rows differ from the training rows. */
export interface Check {
  rows: number
  /** The kinds are `gaps`, `new_levels`, `out_of_range`, `far_dates` and `shift`. */
  notes: Note[]
}
