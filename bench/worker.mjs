// The Node contender, which fits a regressor. race.py describes what it reads and prints.
import { readFileSync, writeFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { BasisRegressor } from '@wlearn/basis'

const { data, settings, calls } = JSON.parse(process.argv[2])

/** A C-ordered float64 array, in version 1 of NumPy's format, as a matrix. */
function readNpy(name) {
  const file = readFileSync(`${data}/${name}.npy`)
  const start = 10 + file.readUInt16LE(8)
  const header = file.toString('latin1', 10, start)
  const [, rows] = /'<f8', 'fortran_order': False, 'shape': \((\d+)/.exec(header)
  const cells = new Float64Array(file.buffer, file.byteOffset + start, (file.length - start) / 8)
  return { data: cells, rows: Number(rows), cols: cells.length / rows }
}

function peakBytes() {
  return 1024 * /VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]
}

const [X, y, heldOut] = ['X', 'y', 'X_test'].map(readNpy)
const { n_components: nComponents, ...others } = settings
const model = await BasisRegressor.create({ nComponents, ...others })

function secondsPerFit() {
  const start = performance.now()
  for (let call = 0; call < calls; call++) model.fit(X, y)
  return (performance.now() - start) / 1000 / calls
}

writeFileSync('/proc/self/clear_refs', '5') // resets the peak to the current size
const before = peakBytes()
const first = { seconds: secondsPerFit(), extra_bytes: peakBytes() - before }
console.log(JSON.stringify({ ...first, answers: [...model.predict(heldOut)] }))
for await (const _ of createInterface(process.stdin)) {
  console.log(JSON.stringify({ seconds: secondsPerFit() }))
}
