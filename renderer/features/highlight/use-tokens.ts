import { useEffect, useState } from 'react'
import type { Token } from './coloured-line.tsx'

const MOST_CHARACTERS = 50_000

/** Each line's colours, once they are known. The text is shown without them meanwhile. */
export function useTokens(
  lines: string[],
  { path, language = '' }: { path?: string; language?: string },
): Token[][] {
  const text = lines.join('\n')
  const [found, setFound] = useState<{ text: string; tokens: Token[][] }>()
  useEffect(() => {
    if (text.length > MOST_CHARACTERS || !text || !(path || language)) return
    let idle: number | undefined
    let isWanted = true
    void import('./tokenize.ts')
      .then(({ tokenizerFor }) => tokenizerFor(path ? { path } : { language }))
      .then((tokenize) => {
        if (isWanted) idle = window.setTimeout(() => setFound({ text, tokens: tokenize(text.split('\n')) }))
      })
    return () => {
      isWanted = false
      clearTimeout(idle)
    }
  }, [text, path, language])
  // Text that is still being written keeps the colours that it has.
  return found && text.startsWith(found.text) ? found.tokens : []
}
