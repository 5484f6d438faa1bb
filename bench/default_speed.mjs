// Fits the defaults to the records on standard input, then scores held-out ones singly.
// Prints the seconds of the fit, and of a record.
import { json } from 'node:stream/consumers'
import { BasisClassifier, BasisRegressor } from '@wlearn/basis'

const PASSES = 20
const RECORDS_A_PASS = 200

function seconds(work) {
  const start = performance.now()
  work()
  return (performance.now() - start) / 1000
}

const { X, y, heldOut, classes, categorical } = await json(process.stdin)
const model = await (classes ? BasisClassifier : BasisRegressor).create({ categorical })
const fit = seconds(() => model.fit(X, y))

const records = heldOut.slice(0, RECORDS_A_PASS)
const score = (record) => (classes ? model.predictProba([record]) : model.predict([record]))
const passes = Array.from({ length: PASSES }, () => seconds(() => records.forEach(score)))
console.log(JSON.stringify({ fit, record: Math.min(...passes) / records.length }))
