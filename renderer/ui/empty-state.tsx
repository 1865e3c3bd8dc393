import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'

export function EmptyState({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon
  title: string
  children: ReactNode
}) {
  return (
    <div className="flex h-full flex-col items-center justify-center gap-1.5 p-8 text-center">
      <Icon aria-hidden size={22} strokeWidth={1.5} className="mb-1 text-muted" />
      <h2 className="font-medium">{title}</h2>
      <div className="max-w-md space-y-3 text-muted">{children}</div>
    </div>
  )
}
