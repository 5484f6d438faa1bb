// What `frontier` and `constants` return.
import type { FrontierEntry } from './formula.js'

/** The error is infinite if the rows do not determine it, and NaN if a file did not keep it. */
export type Constant = [value: number, standardError: number]

/** The key under which Node's console looks for an object's own way to print. */
export const INSPECT: unique symbol = Symbol.for('nodejs.util.inspect.custom')

export function parseConstants(json: string): Record<string, Constant> {
  const listed = JSON.parse(json) as [string, number, number | null][]
  return Object.fromEntries(listed.map(([name, value, error]) => [name, [value, error ?? NaN]]))
}

/** Makes the array print as the table, and leaves it a plain array otherwise. */
export function printingAs(table: string, entries: FrontierEntry[]): FrontierEntry[] {
  const print = { value: () => table, configurable: true, writable: true }
  return Object.defineProperties(entries, { toString: print, [INSPECT]: print })
}
