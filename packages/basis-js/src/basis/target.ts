// What a column asks for as a target.
import { readTargets } from '../inputs/table.js'
import type { Cell } from '../inputs/types.js'
import { withArena } from '../wasm/arena.js'
import { startEngine } from '../wasm/instance.js'
import type { BasisExports } from './native.js'
import type { Task } from './params.js'

export interface Target {
  task: Task
  /** The rows that have no target, which `fit` refuses. */
  gaps: number[]
  /**
   * If text names the classes: each other row's label, without outer spaces, and as a number if all
   * are numbers.
   */
  labels: (string | number)[] | null
}

/** How to fit a column as a file holds it, when nobody has said. */
export async function inspectTarget(y: ArrayLike<Cell>): Promise<Target> {
  const column = readTargets(y)
  await startEngine()
  return withArena((c: BasisExports, arena) =>
    JSON.parse(arena.reply((out) => c.basis_inspect_target(arena.matrix(column), out))),
  )
}
