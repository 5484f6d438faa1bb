// Proofs about a formula over a box of inputs.

import { deepCopy, withoutUndefined } from '../base/copy.js'
import { invalid } from '../base/errors.js'
import { isRecord, show } from '../base/values.js'
import { readFitOptions, readOptions } from '../inputs/options.js'
import { withArena } from '../wasm/arena.js'
import { documentOf } from '../wlearn/document.js'
import type { SymExports } from './native.js'
import type {
  Check,
  ModelVerifyOptions,
  Verification,
  VerifiedFormula,
  VerifyOptions,
} from './verification.js'

/** Proves or refutes claims about a tree or a family formula. */
export const FormulaVerifier = {
  /**
   * Answers each check with 'proved', 'counterexample', 'unknown' or 'unsupported'.
   * In a browser, the engine must have started, as it has after `create`, `load` or `loadSym`.
   */
  verify(formula: VerifiedFormula, options?: VerifyOptions | readonly Check[]): Verification {
    const given: unknown = options ?? {}
    const { report } = readFitOptions(isRecord(given) ? { onProgress: given.onProgress } : {})
    const stated = isRecord(given) ? { ...given, onProgress: undefined } : given
    return withArena((c: SymExports, arena) => {
      const subject = documentOf(c, arena, plain(formula, 'formula'))
      const request = documentOf(c, arena, plain(stated, 'options'))
      const reply = arena.reply((out) =>
        arena.run(report, (run) => c.basis_verify(subject, request, 0, run, out)),
      )
      return JSON.parse(reply) as Verification
    })
  },
}

interface Model {
  readonly nFeatures: number
  readonly featureNamesIn: readonly string[] | undefined
  formula(options: { index: number | undefined }): VerifiedFormula
}

/** A model's `verify`, which takes checks, options, or checks and then options. */
export function verifyModel(model: Model, first: unknown, second: unknown): Verification {
  const names = ['checks', 'index', 'bounds', 'effort', 'onProgress']
  const leading = withoutUndefined(isRecord(first) ? readOptions(first, names) : { checks: first })
  const trailing = withoutUndefined(readOptions(second, names))
  // If either won, the answer could be about another claim than the caller meant.
  const twice = Object.keys(trailing).find((name) => name in leading)
  if (twice) throw invalid(`${show(twice)} is given in both arguments`)
  const { index, ...rest } = { ...leading, ...trailing } as ModelVerifyOptions
  const known = { nFeatures: model.nFeatures, featureNames: model.featureNamesIn }
  return FormulaVerifier.verify(model.formula({ index }), { ...rest, ...known })
}

/** The value without typed arrays or undefined members, and with formulas in JSON text parsed. */
function plain(root: unknown, name: string): unknown {
  return deepCopy(root, name, (given, key) => {
    const isFormula = key === 'formula' || key === 'other'
    const value = isFormula && typeof given === 'string' ? parse(given, key) : given
    return isRecord(value) ? withoutUndefined(value) : value
  })
}

function parse(text: string, name: string): unknown {
  try {
    return JSON.parse(text)
  } catch (error) {
    throw invalid(`${name} is not valid JSON: ${(error as Error).message}`)
  }
}
