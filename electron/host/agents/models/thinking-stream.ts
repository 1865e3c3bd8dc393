type Sink = (kind: 'text' | 'reasoning', text: string) => void

const [OPENING, CLOSING] = ['<think>', '</think>']

/** Shows text that opens with a think tag as reasoning while it streams. A tag may come in several pieces. */
export function routeThinking(sink: Sink): { add(delta: string): void; end(): void } {
  let state: 'start' | 'reasoning' | 'text' = 'start'
  let held = ''
  const release = (length: number) => {
    if (length > 0) sink(state === 'reasoning' ? state : 'text', held.slice(0, length))
    held = held.slice(Math.max(0, length))
  }
  return {
    add(delta) {
      held += delta
      if (state === 'start') {
        const start = held.trimStart()
        if (start.startsWith(OPENING)) [state, held] = ['reasoning', start.slice(OPENING.length)]
        else if (OPENING.startsWith(start)) return
        else state = 'text'
      }
      if (state === 'reasoning') {
        const end = held.indexOf(CLOSING)
        if (end === -1) return release(held.length - CLOSING.length)
        release(end)
        ;[state, held] = ['text', held.slice(CLOSING.length).trimStart()]
      }
      release(held.length)
    },
    end: () => release(held.length),
  }
}
