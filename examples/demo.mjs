// Opens in Node the model that demo.py fitted on a raw table, and scores JSON records with it.
// Usage: node examples/demo.mjs FOLDER, which holds table.wlrn, records.json and predictions.json.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { BasisRegressor } from '@wlearn/basis'

// The two engines round differently.
const TOLERANCE = 1e-9

const folder = process.argv[2]
/** @param {string} name */
const readJson = (name) => JSON.parse(readFileSync(`${folder}/${name}.json`, 'utf8'))
const [records, expected] = [readJson('records'), readJson('predictions')]

const model = await BasisRegressor.load(readFileSync(`${folder}/table.wlrn`))
const predictions = model.predict(records)
model.dispose()

assert.equal(predictions.length, expected.length)
for (const [row, value] of predictions.entries()) {
  const close = Math.abs(value - expected[row]) <= TOLERANCE * Math.max(1, Math.abs(value))
  assert.ok(close, `record ${row}: ${value} in Node, but ${expected[row]} in Python`)
}
console.log(`Node ${process.versions.node} opened ${folder}/table.wlrn, which Python saved`)
console.log(`  predicted ${Array.from(predictions.slice(0, 6), Math.round).join(' ')} ...`)
console.log(`  all ${records.length} records get Python's predictions`)
