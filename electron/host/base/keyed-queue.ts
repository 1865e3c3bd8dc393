import pLimit, { type LimitFunction } from 'p-limit'

/** Runs work one at a time for each key. */
export function keyedQueue<Key = string>() {
  const queues = new Map<Key, { inTurn: LimitFunction; waiting: number }>()
  return <Result>(key: Key, work: () => Promise<Result>): Promise<Result> => {
    const queue = queues.get(key) ?? { inTurn: pLimit(1), waiting: 0 }
    queues.set(key, queue)
    queue.waiting++
    return queue.inTurn(work).finally(() => --queue.waiting === 0 && queues.delete(key))
  }
}
