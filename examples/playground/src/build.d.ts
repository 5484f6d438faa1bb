/** worker.js and the library, as one script. The build fills it in. */
declare const WORKER_SOURCE: string
