// Labels and groups, whose values must reach the engine and come back exactly.
import { invalid } from '../base/errors.js'
import { isRecord, show, tagOf } from '../base/values.js'
import { isHuge, readColumn, respelt } from './column.js'
import { type Grid, vectorOrGrid } from './grid.js'
import { type Columns, requireRoom } from './table.js'
import type { Label } from './types.js'

/** A label in a document or in the engine's JSON. */
export type StatedLabel = Exclude<Label, bigint> | { integer: string }

export function readLabels(y: unknown, name = 'y'): Columns {
  const grid = oneColumn(y, name, 'label')
  const { rows, cols, cell } = grid
  let text = false
  for (let row = 0; row < rows; row++) {
    const label = cell(row, 0)
    text ||= typeof label === 'string'
    // In one column of numbers, the engine would see booleans as 0 and 1.
    if (mixesBooleans(cell(0, 0), label)) {
      throw invalid(
        `${name} mixes types of label: ${show(cell(0, 0))} at row 0 and ${show(label)} at row ${row}`,
      )
    }
  }
  // The engine refuses a mix of text and numbers, but would take a bigint's digits for text.
  const asNumber = (label: unknown) => (typeof label === 'bigint' ? Number(label) : label)
  return { rows, cols, columns: [readColumn(text ? respelt(grid, asNumber) : grid, 0, name)] }
}

export function readClasses(classes: unknown): Columns {
  return readLabels(listOf(classes), 'classes')
}

export function readGroups(groups: unknown): Columns | undefined {
  if (groups === undefined || groups === null) return undefined
  const grid = oneColumn(groups, 'groups', 'group')
  return { rows: grid.rows, cols: 1, columns: [readColumn(grid, 0, 'groups')] }
}

/** The engine takes classes only with a stream's first batch, so later ones are compared here. */
export function checkSameClasses(classes: unknown, labels: ArrayLike<Label>): void {
  const { rows, cell } = oneColumn(listOf(classes), 'classes', 'label')
  const given = [...new Set(Array.from({ length: rows }, (_, row) => cell(row, 0)))]
  const key = (label: unknown) => (typeof label === 'boolean' ? Number(label) : asLabel(label))
  const [first, keys] = [Array.from(labels), new Set(given.map(key))]
  if (keys.size === first.length && first.every((label) => keys.has(key(label)))) return
  throw invalid(`classes must stay ${show(first)}, as on the first batch; got ${show(given)}`)
}

export function decodeLabels(
  codes: ArrayLike<number>,
  labels: readonly Label[] | null,
): Int32Array | Label[] {
  return labels ? Array.from(codes, (code) => labels[code] as Label) : Int32Array.from(codes)
}

/** A whole number has one form: a number where that is exact, and a bigint beyond. */
export function asLabel(cell: unknown): Label | undefined {
  if (typeof cell === 'string' || typeof cell === 'boolean') return cell
  if (typeof cell !== 'bigint' && !Number.isFinite(cell)) return undefined
  return isHuge(cell) ? BigInt(cell) : Number(cell) + 0 // never -0
}

export function stateLabel(label: Label): StatedLabel {
  return typeof label === 'bigint' ? { integer: String(label) } : label
}

export function labelFrom(stated: StatedLabel): Label {
  return isRecord(stated) ? BigInt(stated.integer) : stated
}

function listOf(classes: unknown): unknown {
  return tagOf(classes) === 'Set' ? [...(classes as Set<unknown>)] : classes
}

function oneColumn(values: unknown, name: string, noun: string): Grid {
  const { rows, cols, cell } = vectorOrGrid(values, name)
  if (cols !== 1) throw invalid(`${name} must have one ${noun} per row; got ${cols} columns`)
  requireRoom(name, rows)
  return { rows, cols, cell }
}

function mixesBooleans(first: unknown, other: unknown): boolean {
  if ((typeof first === 'boolean') === (typeof other === 'boolean')) return false
  return asLabel(first) !== undefined && asLabel(other) !== undefined
}
