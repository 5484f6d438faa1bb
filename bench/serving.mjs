// Loads the model on standard input with each entry, then scores its records singly.
// Prints each entry's CPU seconds for a record.
import { json } from 'node:stream/consumers'
import * as full from '@wlearn/basis'
import * as small from '@wlearn/basis/score'

const PASSES = 30

function cpuSeconds(work) {
  const start = process.cpuUsage()
  work()
  const { user, system } = process.cpuUsage(start)
  return (user + system) / 1e6
}

const { file, records } = await json(process.stdin)
const found = []
for (const { load } of [full, small]) {
  const model = await load(Buffer.from(file, 'base64'))
  const score = (record) => (model.predictProba ?? model.predict).call(model, [record])
  const passes = Array.from({ length: PASSES }, () => cpuSeconds(() => records.forEach(score)))
  found.push(Math.min(...passes) / records.length)
}
console.log(JSON.stringify(found))
