// The table page, used as a visitor would use it.
import assert from 'node:assert/strict'
import axe from 'axe-core'
import { answer, choose, download, openSample, PENGUINS, said } from '../browser/analyst.mjs'
import { pageTest } from '../browser/session.mjs'

const PHONE = { viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true }

const grams = async (page) =>
  Number(/\n([\d,]+)\s+90%/.exec(await answer(page))[1].replace(',', ''))

async function fit(page, target, effort = 'fast') {
  await page.getByLabel('Column to predict').selectOption(target)
  await page.getByLabel('Effort').selectOption(effort)
  await page.getByRole('button', { name: 'Fit', exact: true }).click()
}

pageTest('a changed cell changes the prediction, and a bad one is named', async (page) => {
  await openSample(page)
  const male = await grams(page)
  await page.getByRole('combobox', { name: 'sex' }).selectOption('female')
  assert.ok((await grams(page)) < male - 100)
  assert.match(await page.locator('#reasons').innerText(), /sex\s+female\s+−\d{3}/)

  const flipper = page.getByRole('textbox', { name: 'flipper_length_mm' })
  const short = await grams(page)
  await page.getByRole('slider', { name: 'flipper_length_mm' }).press('End')
  assert.equal(await flipper.inputValue(), '231')
  assert.ok((await grams(page)) > short)
  await flipper.fill('long')
  assert.match(await answer(page), /'long' in column 'flipper_length_mm'/)

  await page.getByLabel('Start from record').fill('200')
  await page.getByText('which in this record was 5400').waitFor()
  assert.ok((await grams(page)) > 5000)
})

pageTest('a dropped file is fitted, with no request to any server', async (page) => {
  await openSample(page)
  const requests = []
  page.on('request', (request) => request.url().startsWith('http') && requests.push(request.url()))
  const german = `Pinguine, 2009\n\n${PENGUINS.replaceAll(',', ';').replaceAll('.', ',')}`
  await page.evaluate((text) => {
    const dataTransfer = new DataTransfer()
    dataTransfer.items.add(new File([text], 'dropped.csv'))
    document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }))
  }, german)
  await page.getByText('dropped.csv: 344 rows, 8 columns').waitFor()
  assert.ok(await page.locator('#results').isHidden())
  await page.getByText('Columns to use').click()
  await page.getByRole('checkbox', { name: 'island' }).uncheck()
  await fit(page, 'species')
  assert.match(await said(page), /^Classification of species, from 344 rows/)
  const report = await page.locator('#report').innerText()
  assert.match(report, /bill_length_mm\s+number/)
  assert.doesNotMatch(report, /island/)
  assert.match(await answer(page), /Adelie\s+with probability (over )?9\d%/)
  assert.match(await page.locator('#reasons').innerText(), /Why[^+−]*\+/)
  assert.deepEqual(requests, [])
  // The page's own server would answer, were it not for the page's policy.
  assert.equal(await page.evaluate(() => fetch('/').catch(({ name }) => name)), 'TypeError')
})

pageTest('a long fit shows progress, and the keyboard cancels it', async (page) => {
  await openSample(page)
  const rows = Array.from({ length: 50_000 }, (_, at) => [at % 997, at % 89, Math.sin(at)])
  await choose(page, 'Choose a CSV file', `a,b,y\n${rows.join('\n')}`)
  await page.getByText('50,000 rows').waitFor()
  await fit(page, 'y', 'best')
  await page.locator('#source progress[value]').waitFor()
  const ended = page.workers().at(-1).waitForEvent('close')
  await page.keyboard.press('Tab')
  await page.keyboard.press('Enter')
  await ended
  assert.equal(await said(page), 'Cancelled.')
  assert.ok(await page.locator('#results').isHidden())
  assert.equal(await page.evaluate(() => document.activeElement.textContent), 'Cancelled.')
})

pageTest('a bad file gets a message, and its remedy works', async (page) => {
  await openSample(page)
  await choose(page, 'Choose a file to score', PENGUINS.replace('sex', 'gender'))
  assert.equal(await said(page, 'scoring'), 'The file has no column “sex”.')
  await choose(page, 'Choose a file to score', PENGUINS.replace('39.5', 'long'))
  assert.match(await said(page, 'scoring'), /'long' at row 3, column 'bill_length_mm'/)
  assert.ok(await page.locator('#predictions').isHidden())
  await choose(page, 'Choose a file to score', PENGUINS.replace(/,(\d{3}),/g, ',$1000,'))
  await said(page, 'scoring')
  assert.match(
    await page.locator('#scored').innerText(),
    /flipper_length_mm: .*outside its training range/,
  )

  await page.evaluate(() => {
    const dataTransfer = new DataTransfer()
    dataTransfer.items.add(new File(Array(201).fill(new Blob([new Uint8Array(1e6)])), 'huge.csv'))
    document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }))
  })
  assert.match(await said(page), /reads up to 200 MB/)
  await choose(page, 'Choose a CSV file', Buffer.from('größe,y\n1,2\n', 'latin1'))
  assert.match(await said(page), /not text in utf-8/)
  await page.getByLabel('Encoding').selectOption('windows-1252')
  await page.getByRole('columnheader', { name: 'größe' }).waitFor()
})

pageTest("a file's text stays text, in the page and in the results", async (page) => {
  await openSample(page)
  const [name, label] = ['<img src=x onerror=alert(1)>', '=1+1<i>']
  const rows = Array.from({ length: 40 }, (_, at) => [
    at % 2 ? '<i>' : '&',
    at,
    at % 2 ? label : 'b',
  ])
  const table = `${name},__proto__,y\n${rows.join('\n')}`
  await choose(page, 'Choose a CSV file', table)
  await page.getByText('40 rows').waitFor()
  await fit(page, 'y')
  assert.match(await said(page), /^Classification/)
  await page.getByRole('combobox', { name }).selectOption('<i>')
  assert.ok((await answer(page)).includes(label))
  await choose(page, 'Choose a file to score', table)
  await said(page, 'scoring')
  assert.equal(await page.locator('i, [onerror]').count(), 0)
  const picture = page.getByAltText(`The effect of ${name}`)
  assert.ok(await picture.evaluate((image) => image.decode().then(() => image.naturalWidth)))
  const lines = String(await download(page, 'predictions.csv')).split('\r\n')
  assert.ok(lines[2].startsWith(`<i>,1,"'${label}","'${label}",`), lines[2])
})

for (const [name, device] of Object.entries({ desktop: {}, phone: PHONE })) {
  const audit = async (page) => {
    await openSample(page)
    await choose(page, 'Choose a file to score', PENGUINS)
    await said(page, 'scoring')
    for (const summary of await page.locator('summary').all()) await summary.click()
    await page.evaluate(axe.source)
    const { violations } = await page.evaluate('axe.run()')
    assert.deepEqual(
      violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
      [],
    )
    const width = await page.evaluate('document.documentElement.scrollWidth')
    assert.equal(width, page.viewportSize().width)
  }
  pageTest(`on a ${name}, axe finds no fault and nothing overflows`, audit, device)
}
