import { useMemo, useState } from 'react'
import { stringify } from 'yaml'
import type { Trace } from '#shared/local-agent.ts'
import { useHostQuery } from '../../state/queries.ts'
import { CopyButton } from '../../ui/copy-button.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Segmented } from '../../ui/segmented.tsx'

const sides = { request: 'Request', response: 'Response' }
const forms = { readable: 'Readable', exact: 'Exact' }

/** As YAML, where a prompt's lines are lines. A stream of events is not JSON, and stays as it came. */
function readable(body: string): string {
  try {
    return stringify(JSON.parse(body), { lineWidth: 0 })
  } catch {
    return body
  }
}

function textOf({ request, response }: Trace, side: keyof typeof sides, form: keyof typeof forms): string {
  const message = side === 'request' ? request : response
  if (!message) return 'No response came.'
  const headers = Object.entries(message.headers).map(([name, value]) => `${name}: ${value}`)
  const first = side === 'request' ? `${request.method} ${request.url}` : `Status ${response?.status}`
  return [first, ...headers, '', form === 'exact' ? message.body : readable(message.body)].join('\n')
}

export function TraceView({ id, exchangeId }: { id: string; exchangeId: string }) {
  const [side, setSide] = useState<keyof typeof sides>('request')
  const [form, setForm] = useState<keyof typeof forms>('readable')
  const { data, problem } = useHostQuery((api) => api.debug.trace.queryOptions({ input: { id, exchangeId } }))
  const text = useMemo(() => (data ? textOf(data, side, form) : ''), [data, side, form])
  return (
    <>
      <div className="flex h-11 shrink-0 items-center gap-2 border-y px-4">
        <Segmented label="Side" value={side} options={sides} onChange={setSide} />
        <Segmented label="Form" value={form} options={forms} onChange={setForm} />
        <span className="min-w-0 flex-1 truncate text-right text-xs text-muted @max-md:invisible">
          Secrets are masked
        </span>
        <CopyButton text={text} />
      </div>
      <ProblemNote problem={problem} />
      <pre
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must be able to reach it
        tabIndex={0}
        className="min-h-0 flex-1 overflow-y-auto px-4 py-3 font-mono text-xs wrap-anywhere whitespace-pre-wrap -outline-offset-2"
      >
        {text}
      </pre>
    </>
  )
}
