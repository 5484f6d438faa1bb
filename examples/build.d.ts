/** worker.js and the library, as one script. The build fills it in. */
declare const WORKER_SOURCE: string

declare module '*.csv' {
  const text: string
  export default text
}

/** Importing a template makes it known to Nunjucks, under its file's name. */
declare module '*.html'

declare module '*.css'
