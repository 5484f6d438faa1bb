// Fits the defaults to the split on standard input, and prints the predictions and the time.
import { json } from 'node:stream/consumers'
import { BasisClassifier, BasisRegressor } from '@wlearn/basis'

const { X, y, X_test: heldOut, classes } = await json(process.stdin)
const model = await (classes ? BasisClassifier : BasisRegressor).create()
const start = performance.now()
model.fit(X, y)
const seconds = (performance.now() - start) / 1000
console.log(JSON.stringify({ seconds, predictions: [...model.predict(heldOut)] }))
