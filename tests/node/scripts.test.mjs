// The repository's Node programs that read what Python wrote.
import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { assertClose } from '../../packages/basis-js/tests/support/data.mjs'
import { ROOT } from '../../packages/basis-js/tests/support/project.mjs'

const folder = mkdtempSync(join(tmpdir(), 'basis-'))
after(() => rmSync(folder, { recursive: true }))

const node = (args, input) =>
  spawnSync(process.execPath, args, { cwd: ROOT, input, encoding: 'utf8' })

test("the demo passes only if its predictions are Python's", () => {
  const records = ['North', 'South', 'North', 'South'].map((region, area) => ({ region, area }))
  const program = `import json, sys, wlearn_basis
records = json.load(sys.stdin)
model = wlearn_basis.BasisRegressor(method="rff", n_components=8, gamma=0.5, alpha=1e-3)
model.fit(records, [10, 20, 10, 20]).save("table.wlrn")
print(model.predict(records).tolist())`
  const input = JSON.stringify(records)
  const expected = JSON.parse(execFileSync('python3', ['-c', program], { cwd: folder, input }))
  const demo = (predictions) => {
    writeFileSync(`${folder}/records.json`, input)
    writeFileSync(`${folder}/predictions.json`, JSON.stringify(predictions))
    return node(['examples/demo.mjs', folder])
  }
  assert.match(demo(expected).stdout, /all 4 records get Python's predictions/)
  assert.match(demo(expected.with(3, expected[3] + 1e-6)).stderr, /AssertionError.*record 3/)
})

test("the benchmark's worker fits Python's model, once per turn", {
  skip: process.platform !== 'linux' && 'it reads /proc',
}, () => {
  const settings = { method: 'rff', n_components: 8, gamma: 0.5, alpha: 1 }
  const program = `import pathlib, problems, wlearn_basis
data = problems.Synthetic(100, 3).make()
data.save(pathlib.Path(${JSON.stringify(folder)}))
model = wlearn_basis.BasisRegressor.create(${JSON.stringify(settings)}).fit(data.X, data.y)
print(model.predict(data.X_test).tolist())`
  const expected = JSON.parse(execFileSync('python3', ['-c', program], { cwd: `${ROOT}/bench` }))

  const job = JSON.stringify({ task: 'basis.fit', data: folder, settings, calls: 2 })
  const replies = node(['bench/worker.mjs', job], '\n\n')
    .stdout.trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  assert.deepEqual(replies.map(Object.keys), [
    ['seconds', 'extra_bytes', 'answers'],
    ['seconds'],
    ['seconds'],
  ])
  assertClose(replies[0].answers, expected, 1e-9)
})
