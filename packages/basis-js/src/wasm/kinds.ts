// What the engine said of each kind of model at build time: AutoML asks before any `create`.

export type Kind = 'regressor' | 'classifier' | 'transformer'

export type SearchDimension = (
  | { type: 'categorical'; values: (string | number)[] }
  | {
      type: 'uniform' | 'log_uniform' | 'int_uniform' | 'int_log_uniform'
      low: number
      high: number
    }
) & { condition?: Record<string, string | number> }

/** What wlearn's AutoML samples. */
export type SearchSpace = Record<string, SearchDimension>

export interface KindFacts {
  code: number
  searchSpace: SearchSpace
  portfolio: object[]
}

declare const EMBEDDED_KINDS: Record<Kind, KindFacts>

export const KINDS: Record<Kind, KindFacts> = EMBEDDED_KINDS
