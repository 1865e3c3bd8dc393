import { Copy, Workflow } from 'lucide-react'
import { useEffect, useState } from 'react'
import { useTheme } from '../../state/theme.ts'
import { copyText } from '../../ui/copy-button.tsx'
import { IconButton } from '../../ui/icon-button.tsx'
import { showFailure } from '../../ui/toasts.tsx'
import { ColouredLine } from '../highlight/coloured-line.tsx'
import { useTokens } from '../highlight/use-tokens.ts'

/** So that a diagram that is still being written is not drawn at each word. */
const REST_MS = 300

/** Undefined until it is drawn, and for text that is no diagram. */
function useDiagram(text: string | undefined) {
  const theme = useTheme()
  const [drawn, setDrawn] = useState<{ text: string; url?: string }>()
  useEffect(() => {
    if (!text) return
    const timer = setTimeout(
      async () => setDrawn({ text, url: await (await import('./diagram.ts')).draw(text, theme) }),
      REST_MS,
    )
    return () => clearTimeout(timer)
  }, [text, theme])
  return drawn?.text === text ? drawn?.url : undefined
}

export function FencedCode({ text, language }: { text: string; language?: string }) {
  const lines = text.split('\n')
  const tokens = useTokens(lines, { language })
  const diagram = useDiagram(language === 'mermaid' ? text : undefined)
  const [showsSource, setShowsSource] = useState(false)
  const copy = () => copyText(text).catch(showFailure)
  return (
    <div className="rounded-lg border bg-card text-xs">
      <div className="flex h-7 items-center border-b pl-3 text-muted">
        <span className="flex-1 truncate">{language}</span>
        {diagram && (
          <IconButton
            icon={Workflow}
            label="Show as a diagram"
            aria-pressed={!showsSource}
            onClick={() => setShowsSource(!showsSource)}
          />
        )}
        <IconButton icon={Copy} label="Copy the code" onClick={copy} />
      </div>
      {diagram && !showsSource ? (
        <img alt="Diagram" src={diagram} className="mx-auto max-h-[70vh] max-w-full p-3" />
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must be able to reach it
        <pre tabIndex={0} className="overflow-x-auto px-3 py-2 leading-[19px]">
          {[...lines.entries()].map(([index, line]) => (
            <span key={index}>
              {index > 0 && '\n'}
              <ColouredLine text={line} tokens={tokens[index]} />
            </span>
          ))}
        </pre>
      )}
    </div>
  )
}
