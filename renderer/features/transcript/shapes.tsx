import type { ReactNode } from 'react'

export function Bubble({ children }: { children: ReactNode }) {
  return (
    <div
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must be able to reach it
      tabIndex={0}
      className="max-h-96 overflow-y-auto rounded-xl bg-selected px-3 py-2.5 break-words whitespace-pre-wrap"
    >
      {children}
    </div>
  )
}

export function Divider({ children }: { children: ReactNode }) {
  const rule = <span className="flex-1 border-t border-dashed border-line-strong" />
  return (
    <div className="flex items-center gap-2 text-xs text-muted">
      {rule}
      <span className="min-w-0 text-center break-words [&>button]:mx-0">{children}</span>
      {rule}
    </div>
  )
}

export function Note({ icon, children }: { icon: ReactNode; children: ReactNode }) {
  return (
    <p className="flex gap-1.5 text-xs text-muted">
      <span className="mt-0.5 shrink-0">{icon}</span>
      <span className="min-w-0 break-words">{children}</span>
    </p>
  )
}
