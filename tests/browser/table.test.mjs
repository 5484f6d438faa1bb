// The table page's main path. tests/tools/table.check.mjs has the rest.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import {
  answer,
  choose,
  download,
  openSample,
  PENGUINS,
  said,
  TABLE_FROM_DISK,
} from './analyst.mjs'
import { pageTest } from './session.mjs'

const PROGRAM = `import csv, io, sys, wlearn, wlearn_basis
model = wlearn.load(sys.stdin.buffer.read())
rows = list(csv.DictReader(io.StringIO(sys.argv[1].removeprefix("\\ufeff"))))
print(len(rows), abs(model.predict(rows) - [float(row["prediction"]) for row in rows]).max() < 1e-6)`

pageTest('from the disk, it fits the sample, scores a file, and Python agrees', async (page) => {
  await openSample(page, TABLE_FROM_DISK)
  assert.match(await said(page), /^Regression of body_mass_g, from 342 rows.* Left out 2 rows/)
  assert.match(await page.locator('#report').innerText(), /\(RMSE\) is [23]\d\d, which is 6\d%/)
  assert.match(await answer(page), /was 3750\s+3,\d{3}\s+90% likely from 3,\d{3} to 4,\d{3}/)
  if (process.env.BASIS_SCREENSHOTS) {
    await page.locator('#record').screenshot({ path: `${process.env.BASIS_SCREENSHOTS}/table.png` })
  }

  await choose(page, 'Choose a file to score', PENGUINS)
  assert.equal(await said(page, 'scoring'), 'Predicted 344 rows.')
  const results = String(await download(page, 'predictions.csv'))
  const input = await download(page, 'model.wlrn')
  const output = execFileSync('python3', ['-c', PROGRAM, results], { input, encoding: 'utf8' })
  assert.equal(output, '344 True\n')
})
