import { useState } from 'react'
import { useHostQuery } from '../../state/queries.ts'
import { classes } from '../../ui/classes.ts'
import { sourceOf } from '../composer/images.tsx'

export function SavedImages({ sessionId, names = [] }: { sessionId: string; names?: string[] }) {
  return (
    <div className="flex flex-wrap gap-2 empty:hidden">
      {[...new Set(names)].map((name) => (
        <SavedImage key={name} id={sessionId} name={name} />
      ))}
    </div>
  )
}

function SavedImage({ id, name }: { id: string; name: string }) {
  const { data, problem } = useHostQuery((api) => api.sessions.image.queryOptions({ input: { id, name } }))
  const [large, setLarge] = useState(false)
  if (problem) return <p className="text-xs text-muted">The image is no longer kept.</p>
  return (
    <button
      type="button"
      aria-label="Image"
      aria-expanded={large}
      onClick={() => setLarge(!large)}
      className={classes('max-w-full min-w-12 overflow-hidden rounded-lg border', !large && 'h-28')}
    >
      {data && <img alt="" src={sourceOf(data)} className="max-h-full object-contain" />}
    </button>
  )
}
