export interface Token {
  offset: number
  colour?: string
}

export type Span = [start: number, end: number]

interface Props {
  text: string
  tokens?: Token[]
  /** In order. */
  marks?: Span[]
  markLook?: string
}

export function ColouredLine({ text, tokens = [], marks = [], markLook }: Props) {
  const changes = tokens.filter(({ colour }, index) => colour !== tokens[index - 1]?.colour)
  const cuts = [...new Set([0, ...changes.map(({ offset }) => offset), ...marks.flat()])].sort(
    (a, b) => a - b,
  )
  return cuts.map((start, index) => {
    const piece = text.slice(start, cuts[index + 1])
    const color = changes.findLast(({ offset }) => offset <= start)?.colour
    if (marks.some(([from, to]) => from <= start && start < to))
      return (
        <mark key={start} className={`rounded-xs text-ink ${markLook}`}>
          {piece}
        </mark>
      )
    return color ? (
      <span key={start} style={{ color }}>
        {piece}
      </span>
    ) : (
      piece
    )
  })
}
