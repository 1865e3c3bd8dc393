import type { EventEmitter } from 'node:events'

/**
 * Yields at once, then whenever one of the emitters has fired `event` since the last yield. Firings in
 * between are merged, so a slow reader holds no backlog: it reads the current state when it wakes.
 */
export async function* wakeups(
  emitters: Pick<EventEmitter, 'on' | 'off'>[],
  event: string,
  signal?: AbortSignal,
  concerning?: string,
) {
  let fired = Promise.withResolvers<void>()
  const wake = () => fired.resolve()
  const listener = (subject?: string) => (concerning === undefined || subject === concerning) && wake()
  for (const emitter of emitters) emitter.on(event, listener)
  signal?.addEventListener('abort', wake)
  try {
    while (!signal?.aborted) {
      yield
      await fired.promise
      fired = Promise.withResolvers()
    }
  } finally {
    for (const emitter of emitters) emitter.off(event, listener)
  }
}
