export const SANDBOXED_SWITCH = '--sandboxed'

/** Whether this program is the supervisor inside a sandbox. */
export const isSandboxed = process.argv.includes(SANDBOXED_SWITCH)
