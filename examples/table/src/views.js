// Fills the page from templates, which escape whatever a file holds. The report's are the command's.
import nunjucks from 'nunjucks'
import '../../../packages/basis-py/src/wlearn_basis/cli/templates/notes.html'
import '../../../packages/basis-py/src/wlearn_basis/cli/templates/report.html'
import '../../../packages/basis-py/src/wlearn_basis/cli/templates/words.html'
import './templates/answer.html'
import './templates/fields.html'
import './templates/inputs.html'
import './templates/preview.html'
import './templates/reasons.html'

/**
 * Three significant digits, or all those before the point.
 * @param {number} value
 */
export function figure(value) {
  const size = Math.abs(value)
  if (size >= 100 && size < 1e15) return Math.round(value).toLocaleString('en')
  return String(Number(value.toPrecision(3)))
}

const environment = new nunjucks.Environment(null, { autoescape: true })
environment.addFilter('figure', figure)

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id))

/** @type {(id: string, template: string, values: object) => void} */
export function fill(id, template, values) {
  element(id).innerHTML = environment.render(template, values)
}

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`
