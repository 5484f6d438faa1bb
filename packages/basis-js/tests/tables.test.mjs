// Raw tables: text, gaps and dates, in each form that JavaScript holds them.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { test } from 'node:test'
import { BasisClassifier, BasisRegressor, BasisTransformer, load } from '@wlearn/basis'
import { SymbolicRegressor } from '@wlearn/basis/sym'
import fc from 'fast-check'
import { assertClose, FAMILY, MAP, points, refusal, regressor } from './support/data.mjs'
import { ROOT } from './support/project.mjs'

const PREMIUMS = { North: 3, South: -3, East: 0 }
const [START, DAY] = [Date.UTC(2024, 0, 1), 86_400_000]

function sales(count, first = 1) {
  return points(count, 5, first).map(([u, v, w, when, gap]) => ({
    area: gap > 0.8 ? null : 50 + 20 * u,
    region: Object.keys(PREMIUMS)[Math.floor(1.5 * (v + 1))],
    garden: w > 0,
    sold: new Date(START + Math.floor(200 * (when + 1)) * DAY),
  }))
}
const priceOf = ({ area, region, garden, sold }) =>
  (area ?? 80) / 10 + PREMIUMS[region] + garden + (sold - START) / DAY / 100
const columnsOf = (rows) =>
  Object.fromEntries(Object.keys(rows[0]).map((key) => [key, rows.map((row) => row[key])]))

const [records, fresh] = [sales(200), sales(100, 1000)]
const [prices, freshPrices] = [records.map(priceOf), fresh.map(priceOf)]
const grades = prices.map((price) => (price < 8 ? 'grade3' : 'grade4'))
const model = await load((await BasisRegressor.create()).fit(records, prices).save())
const HOUSE = { area: 55, region: 'North', garden: true, sold: new Date('2024-06-03T00:00Z') }
const predictOne = (changes) => model.predict([{ ...HOUSE, ...changes }])[0]
const SMALL = { nComponents: 16, gamma: 0.05 }

test('the defaults learn from levels, gaps, booleans and dates', () => {
  assert.deepEqual(model.featureNamesIn, Object.keys(HOUSE))
  assert.ok(model.score(fresh, freshPrices) > 0.95)
  const later = new Date(Number(HOUSE.sold) + 200 * DAY)
  for (const changes of [{ region: 'South' }, { area: null }, { garden: false }, { sold: later }]) {
    assertClose([predictOne(changes)], [priceOf({ ...HOUSE, ...changes })], 0.5)
  }
  assert.equal(model.featureImportances(fresh).length, 4)
  assert.equal(model.inputGradient(fresh).length, 4 * fresh.length)
})

for (const { Class, params, use } of FAMILY) {
  test(`a ${Class.name} is the same from records, columns, rows and ISO text`, async () => {
    const fitted = await Class.create({ ...params, ...SMALL })
    const target = Class === BasisClassifier ? grades : prices
    const bytes = fitted.fit(records, target).save()
    const expected = (await load(bytes))[use](fresh)
    const asJson = (rows) => JSON.parse(JSON.stringify(rows))
    const asRows = (rows) => rows.map(Object.values)
    for (const form of [columnsOf, asJson, asRows]) {
      assert.deepEqual((await load(bytes))[use](form(fresh)), expected)
      const again = fitted.fit(form(records), target).save()
      assert.deepEqual((await load(again))[use](form(fresh)), expected)
      if (form !== asRows) assert.deepEqual(again, bytes)
    }
  })

  test(`a ${Class.name} reads coded columns as levels`, async () => {
    const coded = records.map(({ region, garden }) => [PREMIUMS[region], Number(garden)])
    const named = coded.map(([zone, garden]) => ({ zone, garden }))
    const spelt = coded.map(([zone, garden]) => [String(zone), garden])
    const target = Class === BasisClassifier ? grades : prices
    const outputs = async (categorical, rows) => {
      const fitted = await Class.create({ ...params, ...SMALL, categorical })
      const reopened = await load(fitted.fit(rows, target).save())
      assert.deepEqual(reopened.getParams().categorical, categorical)
      return reopened[use](rows)
    }
    const expected = await outputs([0], spelt)
    assert.deepEqual(await outputs([0], coded), expected)
    assert.deepEqual(await outputs(['zone'], named), expected)
    assert.notDeepEqual(await outputs(null, coded), expected)
    await assert.rejects(outputs(['zip'], named), refusal(/categorical.*'zip'/))
  })
}

test('bigints that no double tells apart are distinct levels, and still numbers', async () => {
  const ids = [0n, 1n, 0n, 1n].map((step) => 2n ** 60n + step)
  const [rows, target] = [{ id: [...ids, null, null] }, [0, 1, 0, 1, 2, 2]]
  const fitted = (await regressor({ ...SMALL, categorical: ['id'] })).fit(rows, target)
  assertClose(fitted.predict(rows), target, 0.1)
  assertClose(fitted.predict({ id: ids.map(String) }), target.slice(0, 4), 0.1)
  // A record must find its level whatever other ids stood in the column.
  const hashes = [2n ** 60n + 1n, 2n ** 64n - 2n, 2n ** 64n - 1n]
  fitted.fit({ id: [...hashes, ...hashes] }, [0, 1, 2, 0, 1, 2])
  for (const [at, id] of hashes.entries()) assertClose(fitted.predict([{ id }]), [at], 0.1)
  const sizes = [1n, 2n, null, 3n].map((size) => [size && size * 2n ** 60n])
  const doubles = sizes.map(([size]) => [size && Number(size)])
  fitted.setParams({ categorical: null })
  const bytesOf = (X) => fitted.fit(X, [1, 2, 0, 3]).save()
  assert.deepEqual(bytesOf(sizes), bytesOf(doubles))
})

test('columns go by name, and those that the model does not use are not read', () => {
  const unread = { enumerable: true, get: () => assert.fail('it was read') }
  const swapped = fresh.map(({ area, ...rest }) =>
    Object.defineProperty({ tags: ['a'], ...rest, area }, 'note', unread),
  )
  assert.deepEqual(model.predict(swapped), model.predict(fresh))
  const { area, ...rest } = columnsOf(fresh)
  const columns = { source: 'a survey', notes: [{}], ...rest, area }
  assert.deepEqual(model.predict(columns), model.predict(fresh))
  assert.throws(() => model.predict(rest), refusal(/lacks columns .*: 'area'; it has 'region'/))
})

test('one record gets what it gets in a batch', () => {
  const alone = fresh.map((record) => model.predict([record])[0])
  assertClose(alone, model.predict(fresh), 1e-9)
})

test('other spellings of a level, a date or a gap predict the same', () => {
  for (const [name, spellings] of [
    ['region', ['North', ' north', 'NORTH\u00a0']],
    ['garden', [true, 1, 1n]],
    ['sold', [HOUSE.sold, '2024-06-03', '2024-06-03 00:00', '2024-06-02T19:00:00-05:00']],
    ['area', [null, undefined, Number.NaN, '', ' ']],
    ['sold', [null, new Date(Number.NaN), '']],
  ]) {
    const predictions = spellings.map((value) => predictOne({ [name]: value }))
    assert.ok(Number.isFinite(predictions[0]))
    assert.equal(new Set(predictions).size, 1, `${name}: ${predictions}`)
  }
  const { area: _, ...lacking } = HOUSE
  assert.deepEqual(
    model.predict([lacking, HOUSE]),
    model.predict([{ ...HOUSE, area: null }, HOUSE]),
  )
})

test('a new level gets a typical effect', () => {
  const [low, west, high] = ['South', 'West', 'North'].map((region) => predictOne({ region }))
  assert.ok(low + 1 < west && west < high - 1, `${[low, west, high]}`)
  assert.equal(predictOne({ region: 'Centre' }), west)
})

test('a key that the first record lacks is a column too', async () => {
  const sparse = records.map(({ area, ...rest }, row) => (row % 9 ? { ...rest, area } : rest))
  const full = sparse.map((record) => ({ ...record, area: record.area ?? null }))
  const fitted = await regressor(SMALL)
  assert.deepEqual(fitted.fit(sparse, prices).save(), fitted.fit(full, prices).save())
  fitted.fit(full.map(Object.values), prices)
  assert.throws(() => fitted.predict(sparse), refusal(/lacks 'area' in row 0/))
})

test('a column of ids changes nothing, and stays out of the file', async () => {
  const withIds = (rows, prefix) => rows.map((row, at) => ({ ...row, id: `${prefix}-${at}` }))
  const fitted = (await BasisRegressor.create()).fit(withIds(records, 'customer'), prices)
  const score = fitted.score(withIds(fresh, 'visitor'), freshPrices)
  assertClose([score], [model.score(fresh, freshPrices)], 0.01)
  assert.equal(fitted.score(withIds(fresh, 'customer'), freshPrices), score)
  assert.ok(!Buffer.from(fitted.save()).includes('customer'))
})

test('a bit flipped in any copy of a label or a level is a BundleError', async () => {
  const bytes = Buffer.from((await BasisClassifier.create()).fit(records, grades).save())
  for (const text of ['grade4', 'South']) {
    assert.ok(bytes.includes(text))
    for (let at = bytes.indexOf(text); at >= 0; at = bytes.indexOf(text, at + 1)) {
      const last = at + text.length - 1
      await assert.rejects(load(bytes.with(last, bytes[last] ^ 1)), { name: 'BundleError' })
    }
  }
})

test('any text is a name or a level, and is told from any other', async () => {
  const SPECIAL = ['__proto__', 'constructor', 'toString', 'data', 'rows', 'indices', 'length']
  const text = fc.oneof(
    fc.constantFrom(...SPECIAL, 'a\0b', 'a\0c', 'a\ud800', 'a\udc00'),
    fc.string({ unit: 'binary' }).map((inner) => `<${inner}>`),
  )
  const pair = fc.uniqueArray(text, { minLength: 2, maxLength: 2 })
  const fitted = await regressor(SMALL)
  await fc.assert(
    fc.asyncProperty(pair, pair, async ([name, other], [low, high]) => {
      // Only the last record has the other key, which the rest may inherit.
      const rows = [low, high, low, high].map((level) => ({ [name]: level }))
      rows[3] = { ...rows[3], [other]: null }
      const bytes = fitted.fit(rows, [0, 1, 0, 1]).save()
      const reopened = await load(bytes)
      assert.deepEqual(reopened.featureNamesIn, [name, other])
      assertClose(reopened.predict(rows), [0, 1, 0, 1], 0.1)
      const columns = { [name]: [low, high, low, high], [other]: Array(4).fill(null) }
      assert.deepEqual(fitted.fit(columns, [0, 1, 0, 1]).save(), bytes)
    }),
  )
})

test('columns may be named data, rows and cols', async () => {
  const columns = { data: [1, 2], rows: Uint8Array.of(3, 4), cols: [5, 7] }
  const map = (await BasisTransformer.create(MAP)).fit(columns)
  assert.deepEqual(map.featureNamesIn, ['data', 'rows', 'cols'])
})

test('a column keeps its kind, and the error names the cell', () => {
  for (const [name, value] of [
    ['area', 'large'],
    ['area', HOUSE.sold],
    ['area', Number.POSITIVE_INFINITY],
    ['sold', Number(HOUSE.sold)],
    ['sold', '03/06/2024'],
    ['region', { name: 'North' }],
  ]) {
    const bad = { ...HOUSE, [name]: value }
    assert.throws(() => model.predict([bad]), refusal(RegExp(`row 0, column '${name}'`)))
    assert.throws(() => model.predict([HOUSE, bad]), refusal(RegExp(`row 1, column '${name}'`)))
  }
})

test('numbers as text give the model of the numbers, in X and in y', async () => {
  const rows = (spell) => prices.map((price, row) => ({ rent: spell(price), floor: row % 3 }))
  const typed = (await regressor(SMALL)).fit(rows(Number), prices)
  assert.deepEqual(
    (await regressor(SMALL)).fit(rows(String), prices.map(String)).save(),
    typed.save(),
  )
  assert.deepEqual(
    typed.predict([{ rent: '15000', floor: '2' }]),
    typed.predict([{ rent: 15000, floor: 2 }]),
  )
})

test('the zone that texts name sets the clock on which a Date is read', async () => {
  const clocks = prices.map((_, row) =>
    new Date(1.7e12 + 5 * 3.6e6 * row).toISOString().slice(0, -1),
  )
  const local = (await regressor(SMALL)).fit({ at: clocks }, prices)
  const zoned = (await regressor(SMALL)).fit(
    { at: clocks.map((at) => `${at}[Europe/Paris]`) },
    prices,
  )
  assert.deepEqual(
    zoned.predict({ at: [new Date('2030-03-31T00:59:59Z'), new Date('2030-03-31T01:00Z')] }),
    local.predict({ at: ['2030-03-31T01:59:59', '2030-03-31T03:00'] }),
  )
})

test('formulas take named columns of complete numbers only', async () => {
  const search = await SymbolicRegressor.create({ population: 16, generations: 1 })
  assert.throws(() => search.fit(records, prices), refusal(/'area'|'region'/))
  search.fit({ price: prices }, prices)
  assert.match(search.formula({ format: 'text' }), /price/)
})

test('batches of a table carry on from a checkpoint, with levels that come late', async () => {
  const stream = await regressor({ method: 'rvfl', nComponents: 8, scale: 1, alpha: 1 })
  stream.partialFit(records, prices)
  const resumed = await load(stream.save())
  const late = fresh.with(0, { ...fresh[0], region: 'West' })
  stream.partialFit(late, freshPrices)
  assert.deepEqual(resumed.partialFit(columnsOf(late), freshPrices).save(), stream.save())
  const unseen = sales(100, 5000)
  assert.ok(resumed.score(unseen, unseen.map(priceOf)) > 0.95)
  assert.throws(() => resumed.partialFit([{ ...HOUSE, area: 'big' }], [1]), refusal(/'area'/))
  assert.deepEqual(resumed.save(), stream.save())
})

test('groups may be numbers, bigints or text, with one for each row', async () => {
  const fitted = await regressor({ ...SMALL, alpha: 'auto' })
  const ids = records.map((_, row) => Math.floor(row / 20))
  const fit = (groups) => fitted.fit(records, prices, { groups }).save()
  const expected = fit(ids)
  assert.deepEqual(fit(ids.map((id) => `shop ${id}`)), expected)
  assert.deepEqual(fit(ids.map((id) => 2n ** 60n + BigInt(id))), expected)
  assert.throws(() => fit(ids.slice(1)), refusal(/groups has 199 rows/))
  const map = await BasisTransformer.create(MAP)
  assert.throws(() => map.fit(records, null, { groups: ids }), refusal(/unknown option 'groups'/))
})

test('a fit and its predictions are the same in every time zone', () => {
  const program = `
    const hours = Array.from({ length: 200 }, (_, row) => 7 * row)
    const dates = hours.map((hour) => new Date(Date.UTC(2024, 2, 1, hour)))
    const rows = dates.map((date) => ({ date, text: date.toJSON().slice(0, 16) }))
    require('@wlearn/basis').BasisRegressor.create(${JSON.stringify({ ...MAP, ...SMALL, alpha: 1 })}).then((model) => {
      model.fit(rows, hours.map((hour) => hour % 24))
      const seen = [...model.predict([...rows, { date: '2024-03-10T02:30', text: '2024-03-31' }])]
      console.log(JSON.stringify({ offset: dates[0].getTimezoneOffset(), seen }))
    })`
  const runs = ['UTC', 'America/St_Johns', 'Pacific/Kiritimati'].map((TZ) =>
    JSON.parse(
      execFileSync(process.execPath, ['-e', program], { cwd: ROOT, env: { ...process.env, TZ } }),
    ),
  )
  assert.equal(new Set(runs.map(({ offset }) => offset)).size, 3)
  assert.ok(new Set(runs[0].seen).size > 100)
  for (const { seen } of runs) assert.deepEqual(seen, runs[0].seen)
})
