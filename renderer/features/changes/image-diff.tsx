import { useState } from 'react'
import type { ImageContent } from '#shared/review.ts'

export function ImageDiff({ content: { before, after } }: { content: ImageContent }) {
  return (
    <div className="grid h-full grid-cols-2 gap-4 p-4">
      <Side key={`before ${before?.slice(-64)}`} title="Before" source={before} />
      <Side key={`after ${after?.slice(-64)}`} title="After" source={after} />
    </div>
  )
}

function Side({ title, source }: { title: string; source?: string }) {
  const [note, setNote] = useState(source ? '' : 'no file')
  return (
    <figure className="flex min-h-0 min-w-0 flex-col gap-2">
      <figcaption className="text-xs font-medium">
        {title} <span className="font-normal text-muted">{note}</span>
      </figcaption>
      <div className="flex min-h-0 flex-1 items-center justify-center rounded-lg border bg-[repeating-conic-gradient(var(--raised)_0_25%,transparent_0_50%)] bg-size-[16px_16px] p-2">
        {source && (
          <img
            alt={title}
            src={source}
            onLoad={({ currentTarget }) =>
              setNote(`${currentTarget.naturalWidth} × ${currentTarget.naturalHeight}`)
            }
            onError={() => setNote('cannot be shown as an image')}
            className="max-h-full max-w-full object-contain"
          />
        )}
      </div>
    </figure>
  )
}
