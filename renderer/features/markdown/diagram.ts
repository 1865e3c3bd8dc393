import mermaid from 'mermaid'

let drawn = 0

/** As an image, in which nothing runs, loads or can be clicked. Undefined for text that is no diagram. */
export async function draw(text: string, theme: 'dark' | 'light'): Promise<string | undefined> {
  const colour = (name: string) => getComputedStyle(document.documentElement).getPropertyValue(name)
  const themeVariables = {
    darkMode: theme === 'dark',
    background: colour('--card'),
    primaryColor: colour('--raised'),
    primaryTextColor: colour('--ink'),
    primaryBorderColor: colour('--line-strong'),
    lineColor: colour('--muted'),
  }
  mermaid.initialize({ securityLevel: 'strict', theme: 'base', themeVariables })
  const result = await mermaid.render(`diagram-${++drawn}`, text).catch(() => undefined)
  if (!result) return undefined
  const width = /viewBox="\S+ \S+ (\S+)/.exec(result.svg)?.[1]
  return `data:image/svg+xml,${encodeURIComponent(result.svg.replace('width="100%"', `width="${width}"`))}`
}
