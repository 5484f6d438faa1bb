// How the table page reads and writes CSV.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { columnsOf, readTable, toCsv } from '../../examples/table/src/csv.js'

const read = async (text, wanted, more) =>
  readTable(Buffer.from(text), { encoding: 'utf-8', separator: '', ...more }, wanted)

const NAMES = ['area', 'town', 'price']
const ROWS = Array.from({ length: 12 }, (_, at) => [`${at},5`, 'Köln', `${at},25`])
const LINES = [NAMES, ...ROWS].map((row) => `${row.join(';')}\n`)
const PLAIN = LINES.join('')

for (const [way, text] of Object.entries({
  'as it is': PLAIN,
  'with a byte-order mark and two kinds of line end': `\ufeff${PLAIN.replace('\n', '\r\n')}`,
  'below a title': `Sales\n\n${PLAIN}`,
  'below a title with a comma': `Sales, 2024\nIn euros, rounded\n${PLAIN}`,
  'below a padded title': `price;;\n;;\n${PLAIN}`,
  'with blank rows': LINES.join('\n;;\n'),
  'with a separator at the end of each line': PLAIN.replaceAll('\n', ';\n'),
  'with its header repeated': LINES.toSpliced(5, 0, LINES[0]).join(''),
  'with commas and quotation marks': [NAMES, ...ROWS]
    .map((row) => `"${row.join('","')}"`)
    .join('\n'),
})) {
  test(`a table reads the same ${way}`, async () => {
    const { names, rows } = await read(text)
    assert.deepEqual([names, rows], [NAMES, ROWS])
  })
}

test('a table of nothing but decimal commas is split at its semicolons', async () => {
  for (const title of ['', 'Sizes, in metres\n\n']) {
    const { rows } = await read(`${title}a;b;c\n${'1,5;2,5;3\n'.repeat(12)}`)
    assert.deepEqual(rows[0], ['1,5', '2,5', '3'])
  }
})

test('a wanted column, or a row number, finds the header below a wide title', async () => {
  const text = `Sales;2024;draft\n${PLAIN}`
  assert.deepEqual((await read(text, ['town'])).rows, ROWS)
  assert.deepEqual((await read(text, [], { headerRow: 2 })).rows, ROWS)
})

test('a wanted column may be in another case', async () => {
  const table = await read(PLAIN.replace('town', 'TOWN'), ['town'])
  assert.deepEqual(columnsOf(table, ['town']), { town: Array(12).fill('Köln') })
})

test('a bad table is refused with its cause', async () => {
  await assert.rejects(read(LINES[0]), /no rows below a header/)
  await assert.rejects(read(PLAIN.replace('town', 'area')), /Two columns are named “area”/)
  await assert.rejects(read(`${PLAIN}1;2;3;4\n`), /Row 14 has a cell beyond/)
  await assert.rejects(read(PLAIN.replace('Köln', '"Köln')), /quotation mark on line 2/)
  await assert.rejects(read(Buffer.from(PLAIN, 'latin1')), /not text in utf-8/)
})

test('only what could be a formula gets an apostrophe', async () => {
  const formulas = ['=1+1', ' @SUM(A1)', '+A1', '-2+3', "-cmd|' /C calc'!A0"]
  const harmless = ['-1,234.50', '-$5', '+12%', '-', '-1e-05', 'a=b', '007']
  const rows = [...formulas, ...harmless].map((cell) => [cell, 'x'])
  const back = await read(toCsv({ names: ['a', 'b'], rows }))
  assert.deepEqual(
    back.rows.map(([cell]) => cell),
    [...formulas.map((cell) => `'${cell}`), ...harmless],
  )
})
