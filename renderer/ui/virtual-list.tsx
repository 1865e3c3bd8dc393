import { createContext, Fragment, type ReactNode, use } from 'react'
import { Virtuoso } from 'react-virtuoso'

/** The element that scrolls the lists inside it. */
export const Scroller = createContext<HTMLElement | null>(null)

/** Fewer are drawn whole, so that Tab and a screen reader reach them all. */
const MOST_DRAWN_WHOLE = 30

interface Props<Item> {
  items: Item[]
  usualHeight: number
  children(item: Item): ReactNode
}

/** Draws only the items that are in sight, or near it. */
export function VirtualList<Item extends { id: string }>({ items, usualHeight, children }: Props<Item>) {
  const scroller = use(Scroller)
  if (items.length <= MOST_DRAWN_WHOLE)
    return items.map((item) => <Fragment key={item.id}>{children(item)}</Fragment>)
  return (
    scroller && (
      <Virtuoso
        customScrollParent={scroller}
        data={items}
        defaultItemHeight={usualHeight}
        increaseViewportBy={300}
        computeItemKey={(_, item) => item.id}
        itemContent={(_, item) => children(item)}
      />
    )
  )
}
