// Hands parameters to the engine, which checks them.

import { invalid } from '../base/errors.js'
import { camelCase, show } from '../base/values.js'
import { numberMapping, weightPairs } from '../inputs/mappings.js'
import type { Table } from '../inputs/table.js'
import { withArena } from '../wasm/arena.js'
import { KINDS, type Kind, type KindFacts } from '../wasm/kinds.js'
import { documentOf } from '../wlearn/document.js'
import type { Settings } from '../wlearn/fit.js'
import type { BasisExports } from './native.js'

/** The build adds the defaults. */
const RULES = KINDS as Record<Kind, KindFacts & { defaults: Settings }>

/** Those of these parameters that the model keeps, checked, with defaults filled in. */
export function acceptParams(kind: Kind, given: Settings): Settings {
  const { defaults } = RULES[kind]
  // The engine also answers to Python's spellings, which would be lost here.
  for (const name of Object.keys(given)) {
    if (name.includes('_') && Object.hasOwn(defaults, camelCase(name))) {
      throw invalid(`unknown parameter ${show(name)}; use ${show(camelCase(name))}`)
    }
  }
  withArena((c: BasisExports, arena) =>
    arena.check(c.basis_params_check(KINDS[kind].code, documentOf(c, arena, stateParams(given)))),
  )
  const all: Settings = { ...defaults, ...given }
  for (const name of ['classWeight', 'monotonic']) all[name] = numberMapping(all[name]) ?? all[name]
  return Object.fromEntries(Object.keys(defaults).map((name) => [name, all[name]]))
}

/** The parameters as the engine takes them, for a fit on these labels. */
export function stateParams(params: Settings, labels?: Table): Settings {
  const [weights, directions] = [params.classWeight, params.monotonic].map(numberMapping)
  return {
    ...params,
    ...(weights && { classWeight: weightPairs(weights, labels) }),
    ...(directions && { monotonic: Object.entries(directions) }),
  }
}
