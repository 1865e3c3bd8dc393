import { useHostStream } from '../../state/queries.ts'

/** What git is cloning, fetching or pushing, and how far it has come. */
export function Transfers({ className }: { className?: string }) {
  const [first, ...others] = useHostStream((api) => api.host.transfers.experimental_liveOptions()) ?? []
  if (!first) return null
  const { label, stage, percent } = first
  return (
    <span className={className}>
      {label}
      {stage && `: ${stage} ${percent}%`}
      {others[0] && `, and ${others.length} more`}
    </span>
  )
}
