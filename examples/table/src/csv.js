// Tables to and from CSV. Every cell stays text, and the engine decides what it means.
import Papa from 'papaparse'

/**
 * @typedef {object} Reading
 * @property {string} encoding
 * @property {string} separator or "" to detect it
 * @property {number} [headerRow]
 * @typedef {{names: string[], rows: string[][]}} Table a column with no name has ""
 * @typedef {Table & {numbers: number[]}} Sheet with each row's number, as a spreadsheet counts
 */

// A title and its notes take a few lines. The command looks as far for a header.
const HEADER_ROWS = 50
const SEPARATORS = [',', ';', '\t', '|']
// A sign before a number, an amount or nothing at all cannot start a formula that does anything.
// The command has the same rule.
const FORMULA = /^\s*(?:[=@]|[+-](?![\d\s.,'%$€£¥:]*(?:[eE][+-]?\d+)?$))/

/** @param {string} cell */
const isFilled = (cell) => cell.trim() !== ''

/** @param {string} name */
const folded = (name) => name.trim().toLowerCase()

/**
 * A column is found by its name or, if only one column has it so, by its name in another case.
 * @type {(names: string[], name: string) => number}
 */
function positionOf(names, name) {
  if (names.includes(name)) return names.indexOf(name)
  const alike = names.filter((each) => folded(each) === folded(name))
  return alike.length === 1 ? names.indexOf(alike[0]) : -1
}

/** @type {(row: string[], wanted: string[]) => boolean} */
const hasAny = (row, wanted) => wanted.some((name) => row.map(folded).includes(folded(name)))

/** @type {(bytes: BufferSource, reading: Reading, wanted?: string[]) => Sheet} */
export function readTable(bytes, reading, wanted = []) {
  const text = textOf(bytes, reading.encoding)
  const sheet = parse(text, reading.separator || separatorOf(text, wanted))
  const start = (reading.headerRow ?? headerRowOf(sheet.slice(0, HEADER_ROWS), wanted)) - 1
  const header = sheet[start] ?? []
  // Files that were joined end to end repeat their header.
  const isData = (/** @type {string[]} */ row) =>
    row.some(isFilled) && row.some((cell, at) => cell !== header[at])
  const numbers = sheet.flatMap((row, at) => (at > start && isData(row) ? [at + 1] : []))
  if (!header.some(isFilled) || numbers.length === 0) {
    throw new Error('The file has no rows below a header.')
  }
  const names = header.map((name) => name.trim())
  while (!names.at(-1)) names.pop()
  const repeated = names.find((name, at) => name && names.indexOf(name) < at)
  if (repeated) throw new Error(`Two columns are named “${repeated}”. Rename one.`)
  const lacking = wanted.find((name) => positionOf(names, name) < 0)
  if (lacking) throw new Error(`The file has no column “${lacking}”.`)

  const rows = numbers.map((number) => sheet[number - 1])
  const long = rows.findIndex((row) => row.slice(names.length).some(isFilled))
  if (long >= 0) {
    throw new Error(
      `Row ${numbers[long]} has a cell beyond the header’s ${names.length} columns. Check the ` +
        'separator and the header’s row, under “How the file is read”.',
    )
  }
  return { names, numbers, rows: rows.map((row) => names.map((_, at) => row[at] ?? '')) }
}

/** @type {(table: Table, names: string[]) => Record<string, string[]>} */
export function columnsOf(table, names) {
  const cellsAt = (/** @type {number} */ at) => table.rows.map((row) => row[at])
  return Object.fromEntries(names.map((name) => [name, cellsAt(positionOf(table.names, name))]))
}

/** @param {Table} table */
export function toCsv({ names, rows }) {
  const text = Papa.unparse([names, ...rows], { escapeFormulae: FORMULA })
  // Without a byte-order mark, Excel does not read the file as UTF-8.
  return `\ufeff${text}\r\n`
}

/** @type {(bytes: BufferSource, encoding: string) => string} */
function textOf(bytes, encoding) {
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes)
    if (!text.includes('\0')) return text.replace(/\r\n?/g, '\n')
  } catch {}
  throw new Error(
    `The file is not text in ${encoding}. Save it as “CSV UTF-8”, or pick its encoding under ` +
      '“How the file is read”.',
  )
}

/**
 * The separator that gives the best header, as in the command. Papa Parse's own guess goes by the
 * number of cells in each line, which can split a table of decimals such as 1,5;2,5 at its commas.
 * @type {(text: string, wanted: string[]) => string}
 */
function separatorOf(text, wanted) {
  const top = text.split('\n', HEADER_ROWS).join('\n')
  const merits = SEPARATORS.map((delimiter) => {
    const rows = /** @type {string[][]} */ (Papa.parse(top, { delimiter }).data)
    const names = rows[headerRowOf(rows, wanted) - 1] ?? []
    const words = names.filter((name) => /^\s*\p{L}/u.test(name)).length
    return { delimiter, has: Number(hasAny(names, wanted)), words, width: names.length }
  })
  return merits.sort((a, b) => b.has - a.has || b.words - a.words || b.width - a.width)[0].delimiter
}

/** @type {(text: string, delimiter: string) => string[][]} */
function parse(text, delimiter) {
  const { data, errors } = Papa.parse(text, { delimiter })
  const quotes = errors.find(({ type }) => type === 'Quotes')
  if (quotes) {
    const line = text.slice(0, quotes.index).split('\n').length
    throw new Error(`A quotation mark on line ${line} is not closed at the end of its cell.`)
  }
  return /** @type {string[][]} */ (data)
}

/**
 * The number of the first row that names a wanted column and, unlike a title, spans most of the table.
 * @type {(top: string[][], wanted: string[]) => number}
 */
function headerRowOf(top, wanted) {
  const widths = top.map((row) => row.filter(isFilled).length)
  const merits = top.map(
    (row, at) => 2 * Number(hasAny(row, wanted)) + Number(2 * widths[at] > Math.max(...widths)),
  )
  return 1 + merits.indexOf(Math.max(...merits))
}
