// What wlearn's AutoML samples.

export type SearchDimension = (
  | { type: 'categorical'; values: (string | number)[] }
  | {
      type: 'uniform' | 'log_uniform' | 'int_uniform' | 'int_log_uniform'
      low: number
      high: number
    }
) & { condition?: Record<string, string | number> }

export type SearchSpace = Record<string, SearchDimension>
