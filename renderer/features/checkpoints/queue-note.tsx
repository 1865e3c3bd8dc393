import type { Message } from '#shared/events.ts'
import { count } from '#shared/words.ts'

export function QueueNote({ queue }: { queue: Message[] }) {
  if (queue.length === 0) return null
  return (
    <section aria-label="Queued messages" className="space-y-1 rounded-md bg-warn-wash px-2.5 py-1.5 text-xs">
      <p className="text-warn">
        {count(queue.length, 'queued message')} will not be sent. What you wrote goes back to the composer.
      </p>
      <ul className="max-h-24 overflow-y-auto">
        {queue.map(({ id, text }) => (
          <li key={id} title={text} className="truncate">
            “{text}”
          </li>
        ))}
      </ul>
    </section>
  )
}
