// One column of cells, split by JavaScript type. What the cells mean is for the engine to say.
import { invalid } from '../base/errors.js'
import { show, tagOf } from '../base/values.js'
import type { Grid } from './grid.js'
import { zoneOfTexts } from './zones.js'

/** As basis_column. Without data or codes, every cell is missing. */
export interface Column {
  type: number
  data?: Float64Array | undefined
  codes?: Int32Array | undefined
  texts?: Map<string, number> | undefined
  zone?: Float64Array | undefined
}

const NO_TEXT = -1

export function readColumn(grid: Grid, col: number, owner: string): Column {
  const { rows, cell } = grid
  let data: Float64Array | undefined
  let codes: Int32Array | undefined
  let texts: Map<string, number> | undefined
  let numbers = false
  let booleans = false
  let times = false
  let rounded = false
  for (let row = 0; row < rows; row++) {
    const given = cell(row, col)
    const value =
      owner === 'X' && typeof given === 'object' && isTags(given) ? joined(given) : given
    if (isMissing(value)) continue
    if (typeof value === 'string') {
      codes ??= new Int32Array(rows).fill(NO_TEXT)
      texts ??= new Map()
      codes[row] = codeOf(texts, value)
      continue
    }
    data ??= new Float64Array(rows).fill(Number.NaN)
    if (typeof value === 'number' || typeof value === 'bigint') numbers = true
    else if (typeof value === 'boolean') booleans = true
    else if (isDate(value)) times = true
    else {
      throw invalid(
        `${owner} has the value ${show(value)} at row ${row}, column ${show(grid.names?.[col] ?? col)}; ` +
          'a cell must be a number, a boolean, text, a Date or null',
      )
    }
    data[row] = typeof value === 'object' ? Number(value) / 1000 : Number(value)
    rounded ||= typeof value === 'bigint' && isHuge(value)
  }
  // A column's numbers have one type, so among other numbers a date goes as its ISO text.
  if (times && (numbers || booleans)) return readColumn(respelt(grid, dateAsText), col, owner)
  const type = times ? BASIS_TIMES : booleans && !numbers ? BASIS_BOOLEANS : BASIS_NUMBERS
  const column = { type, data, codes, texts, zone: texts && zoneOfTexts(texts.keys()) }
  return rounded ? withDigits(column, grid, col) : column
}

/** Adds the digits of whole numbers that doubles may round, and so confuse as ids or labels. */
function withDigits(column: Column, { rows, cell }: Grid, col: number): Column {
  // Beside other text the column can only be levels, and there digits are text like any other.
  const worded = [...(column.texts?.keys() ?? [])].some((text) => text.trim())
  const codes = (worded && column.codes) || new Int32Array(rows).fill(NO_TEXT)
  const texts = (worded && column.texts) || new Map<string, number>()
  for (let row = 0; row < rows; row++) {
    const value = cell(row, col)
    if (isHuge(value)) codes[row] = codeOf(texts, String(BigInt(value)))
  }
  return { type: worded ? BASIS_NUMBERS : BASIS_INTEGERS, data: column.data, codes, texts }
}

/** A whole number that a double may not hold exactly. */
export function isHuge(cell: unknown): cell is number | bigint {
  const whole = typeof cell === 'bigint' || Number.isInteger(cell)
  return whole && !Number.isSafeInteger(Number(cell))
}

function codeOf(texts: Map<string, number>, text: string): number {
  const code = texts.get(text) ?? texts.size
  if (code === texts.size) texts.set(text, code)
  return code
}

export function respelt(grid: Grid, spell: (cell: unknown) => unknown): Grid {
  return { ...grid, cell: (row, col) => spell(grid.cell(row, col)) }
}

function isTags(value: unknown): value is Iterable<string | null> {
  const listed = Array.isArray(value) || tagOf(value) === 'Set'
  return (
    listed &&
    [...(value as Iterable<unknown>)].every((tag) => typeof tag === 'string' || tag === null)
  )
}

/** Tags as one text, which does not depend on their order. They are sorted as Python sorts them. */
function joined(tags: Iterable<string | null>): string {
  // Surrogates stand for code points above all the others.
  const key = (tag: string) => tag.replace(/[\ud800-\udbff]/g, '\uffff$&')
  const texts = [...tags].filter((tag) => tag !== null)
  return texts.sort((a, b) => (key(a) < key(b) ? -1 : 1)).join(', ')
}

function isMissing(value: unknown): boolean {
  return value === null || value === undefined || Number.isNaN(value)
}

function isDate(value: unknown): value is Date {
  return tagOf(value) === 'Date'
}

function dateAsText(value: unknown): unknown {
  return isDate(value) ? value.toJSON() : value
}
