import pLimit, { type LimitFunction } from 'p-limit'

/** Runs work one at a time for each key. */
export function keyedQueue() {
  const queues = new Map<string, LimitFunction>()
  return <Result>(key: string, work: () => Promise<Result>): Promise<Result> => {
    const queue = queues.get(key) ?? pLimit(1)
    queues.set(key, queue)
    return queue(work)
  }
}
