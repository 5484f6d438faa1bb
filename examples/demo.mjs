// Opens in Node a model that Python saved, and predicts the rows that Python predicted.
// Usage: node examples/demo.mjs NAME, which reads NAME.wlrn and NAME.json, as demo.py writes them.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { BasisClassifier } from '@wlearn/basis'

const name = process.argv[2]
const { X_test, predict } = JSON.parse(readFileSync(`${name}.json`, 'utf8'))

const model = await BasisClassifier.load(readFileSync(`${name}.wlrn`))
const labels = [...model.predict(X_test)]
model.dispose()

assert.deepEqual(labels, predict)
console.log(`Node ${process.versions.node} opened ${name}.wlrn, which Python saved`)
console.log(`  predicted ${labels.slice(0, 12).join(' ')} ...`)
console.log(`  all ${labels.length} held-out labels are the same as Python's`)
