// The repository's Node programs that read what Python wrote.
import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { assertClose } from '../../packages/basis-js/tests/support/data.mjs'
import { ROOT } from '../../packages/basis-js/tests/support/project.mjs'

const folder = mkdtempSync(join(tmpdir(), 'basis-'))
after(() => rmSync(folder, { recursive: true }))

const node = (args, input) =>
  spawnSync(process.execPath, args, { cwd: ROOT, input, encoding: 'utf8' })

test("the demo passes only if its labels are Python's", () => {
  const golden = `${ROOT}/tests/fixtures/golden/basis/clf_rff_logistic_binary`
  assert.match(node(['examples/demo.mjs', golden]).stdout, /predicted 4 -9 -9 -9 4 4/)

  const { X_test, predict } = JSON.parse(readFileSync(`${golden}.json`))
  copyFileSync(`${golden}.wlrn`, `${folder}/wrong.wlrn`)
  writeFileSync(`${folder}/wrong.json`, JSON.stringify({ X_test, predict: predict.with(0, -9) }))
  assert.match(node(['examples/demo.mjs', `${folder}/wrong`]).stderr, /AssertionError/)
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
