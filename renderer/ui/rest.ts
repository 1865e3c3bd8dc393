/** Resolves after a pause, or never if `signal` aborts first. */
export function rest(milliseconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => setTimeout(() => signal.aborted || resolve(), milliseconds))
}
