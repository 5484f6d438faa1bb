// The model's controls: the parameters that they stand for, and the figures beside them.

/** @typedef {import('@wlearn/basis').ClassifierParams} Params */

/** @type {Record<string, (detail: number) => Params>} detail is about 1 / the size of a feature */
const FAMILIES = {
  rff: (detail) => ({ method: 'rff', gamma: detail ** 2 }),
  nystrom: (detail) => ({ method: 'nystrom', kernel: 'rbf', gamma: detail ** 2 }),
  matern: (detail) => ({ method: 'nystrom', kernel: 'matern32', gamma: detail ** 2 }),
  elm: (detail) => ({ method: 'elm', scale: 2 * detail }),
  swim: (detail) => ({ method: 'elm', sampling: 'swim', scale: detail / 2 }),
  rvfl: (detail) => ({ method: 'rvfl', activation: 'relu', scale: detail }),
}

/** @type {(form: HTMLFormElement) => Params} */
export function chosenParams(form) {
  if (form.family.value === 'auto') return {}
  return {
    ...FAMILIES[form.family.value](2 ** form.detail.valueAsNumber),
    nComponents: Math.round(2 ** form.width.valueAsNumber),
    readout: 'ridge',
    alpha: 10 ** form.penalty.valueAsNumber,
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {number} [fittedWidth] the model's own, which may be less than was asked for, or 0 for none
 */
export function showParams(form, fittedWidth) {
  const { nComponents, gamma, scale, alpha } = chosenParams(form)
  const width = fittedWidth ?? nComponents
  /** @type {(name: string, value: unknown) => unknown} */
  const figure = (name, value) => value && `${name} ${Number(Number(value).toPrecision(2))}`
  for (const [name, given] of Object.entries({
    width: width ? `${width} components` : undefined,
    detail: figure('gamma', gamma) ?? figure('scale', scale),
    penalty: figure('alpha', alpha),
  })) {
    const text = String(given ?? 'automatic')
    form.querySelector(`#${name}-value`)?.replaceChildren(text)
    Object.assign(form[name], { ariaValueText: text, disabled: form.family.value === 'auto' })
  }
}
