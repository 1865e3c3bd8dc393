import { create } from 'zustand'

const useNow = create(() => Date.now())
setInterval(() => useNow.setState(Date.now(), true), 20_000)

export function Age({ since }: { since: number }) {
  const minutes = useNow((now) => Math.max(0, Math.floor((now - since) / 60_000)))
  const hours = Math.floor(minutes / 60)
  const text =
    minutes < 1 ? 'now' : hours < 1 ? `${minutes}m` : hours < 24 ? `${hours}h` : `${Math.floor(hours / 24)}d`
  const date = new Date(since)
  return (
    <time
      dateTime={date.toISOString()}
      title={date.toLocaleString()}
      className="shrink-0 text-xs text-muted tabular-nums"
    >
      {text}
    </time>
  )
}
