// Class labels as callers hold them, and the int32 codes that the engine sees.
// Whole numbers within int32 are their own codes. Any other labels are listed in a sorted table,
// and their codes are positions in it.
import { invalid } from '../base/errors.js'
import { byCodePoint, describeCell, isMissing, show, tagOf } from '../base/values.js'
import { type Numbers, requireRoom } from './numbers.js'
import { vectorOrTable } from './table.js'
import type { Label } from './types.js'

export type LabelTable = readonly Label[]

const ALLOWED = 'labels must be text, booleans or whole numbers'

export function encodeLabels(y: unknown): { codes: Numbers; table?: LabelTable } {
  const labels = readLabels(y)
  refuseFractions(labels)
  if (labels.every(isCode)) return { codes: column(labels) }
  const table = [...new Set(labels)].sort(compareLabels)
  const codes = new Map(table.map((label, code) => [label, code]))
  return { codes: column(labels.map((label) => codes.get(label) as number)), table }
}

/** The codes of the labels in a `classes` option, and the table that they need, if any. */
export function encodeClasses(classes: unknown): { codes: Numbers; table?: LabelTable } {
  const labels = readClasses(classes)
  refuseFractions(labels, 'classes')
  if (labels.every(isCode)) return { codes: column(labels) }
  return { codes: column([...labels.keys()]), table: labels }
}

export function checkSameClasses(
  classes: unknown,
  codes: readonly number[],
  table?: LabelTable,
): void {
  const given = readClasses(classes)
  const first = Array.from(decodeLabels(codes, table))
  const known = new Set(first.map(booleanAsNumber))
  if (given.length !== known.size || !given.every((label) => known.has(booleanAsNumber(label)))) {
    throw invalid(`classes must stay ${show(first)}, as on the first batch; got ${show(given)}`)
  }
}

/** The codes of labels that must be known already. The engine checks those that need no table. */
export function knownCodes(y: unknown, table?: LabelTable): Numbers {
  const codes = table && new Map(table.map((label, code) => [booleanAsNumber(label), code]))
  const codeOf = (label: Label, row: number) => {
    const code = codes ? codes.get(booleanAsNumber(label)) : booleanAsNumber(label)
    if (isCode(code)) return code
    throw invalid(`y has the label ${show(label)} at row ${row}, which is not among the classes`)
  }
  return column(readLabels(y).map(codeOf))
}

/** The codes of a fitted model, in which an unknown label matches no class. */
export function recodeLabels(y: unknown, classes: readonly number[], table?: LabelTable): Numbers {
  const labels = readLabels(y)
  const known = classes.map((code) => table?.[code] ?? code)
  if (labels.length > 0 && (typeof labels[0] === 'string') !== (typeof known[0] === 'string')) {
    throw invalid(
      `y has labels such as ${show(labels[0])}, but the model has labels such as ${show(known[0])}`,
    )
  }
  if (!known.some(isFraction)) refuseFractions(labels)
  const codes = new Map(known.map((label, index) => [booleanAsNumber(label), classes[index]]))
  const taken = new Set(classes)
  let unknown = 0
  while (taken.has(unknown)) unknown++
  return column(labels.map((label) => codes.get(booleanAsNumber(label)) ?? unknown))
}

export function decodeLabels(codes: ArrayLike<number>, table?: LabelTable): Int32Array | Label[] {
  return table ? Array.from(codes, (code) => table[code] as Label) : Int32Array.from(codes)
}

/** A whole number has one form: a number where that is exact, and a bigint beyond. */
export function asLabel(cell: unknown): Label | undefined {
  if (typeof cell === 'string' || typeof cell === 'boolean') return cell
  if (typeof cell !== 'bigint' && !Number.isFinite(cell)) return undefined
  const number = Number(cell) + 0 // never -0
  return Math.abs(number) > Number.MAX_SAFE_INTEGER ? BigInt(cell as number | bigint) : number
}

export function isCode(label: unknown): label is number {
  return typeof label === 'number' && (label | 0) === label
}

export function labelKind(label: Label): string {
  return typeof label === 'bigint' ? 'number' : typeof label
}

function readClasses(classes: unknown): Label[] {
  const list = tagOf(classes) === 'Set' ? [...(classes as Set<unknown>)] : classes
  const labels = readLabels(list, 'classes')
  if (labels.length === 0) throw invalid('classes is empty; it must list every label')
  return [...new Set(labels)].sort(compareLabels)
}

function readLabels(y: unknown, name = 'y'): Label[] {
  const { rows, cols, cell } = vectorOrTable(y, name)
  if (cols !== 1) throw invalid(`${name} must have one label per row; got ${cols} columns`)
  requireRoom(name, rows)
  const labels: Label[] = []
  for (let row = 0; row < rows; row++) {
    const value = cell(row, 0)
    const label = asLabel(value)
    if (label === undefined) {
      const remedy = isMissing(value) ? 'every row needs a label' : ALLOWED
      throw invalid(`${name} has ${describeCell(value)} at row ${row}; ${remedy}`)
    }
    if (labelKind(label) !== labelKind(labels[0] ?? label)) {
      throw invalid(
        `${name} mixes types of label: ${show(labels[0])} at row 0 and ${show(label)} at row ${row}`,
      )
    }
    labels.push(label)
  }
  return labels
}

function isFraction(label: Label): boolean {
  return typeof label === 'number' && !Number.isInteger(label)
}

function refuseFractions(labels: readonly Label[], name = 'y'): void {
  const row = labels.findIndex(isFraction)
  if (row < 0) return
  throw invalid(`${name} has the continuous value ${labels[row]} at row ${row}; ${ALLOWED}`)
}

function compareLabels(first: Label, second: Label): number {
  if (typeof first === 'string') return byCodePoint(first, second as string)
  return first < second ? -1 : 1
}

function booleanAsNumber(label: Label): Label {
  return typeof label === 'boolean' ? Number(label) : label
}

function column(codes: readonly number[]): Numbers {
  return { data: Int32Array.from(codes), rows: codes.length, cols: 1 }
}
