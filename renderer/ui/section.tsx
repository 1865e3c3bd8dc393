import type { ReactNode } from 'react'

export function Section({
  title,
  action,
  children,
}: {
  title: string
  action?: ReactNode
  children: ReactNode
}) {
  return (
    <section aria-label={title} className="space-y-2">
      <header className="flex h-[26px] items-center justify-between">
        <h2 className="font-semibold">{title}</h2>
        {action}
      </header>
      <ul className="divide-y rounded-xl border bg-card">{children}</ul>
    </section>
  )
}

export function Entry({
  title,
  detail,
  icon,
  children,
}: {
  title: ReactNode
  detail: ReactNode
  icon?: ReactNode
  children?: ReactNode
}) {
  return (
    <li className="flex flex-wrap items-center justify-end gap-2 px-3.5 py-2.5">
      {icon}
      <div className="min-w-0 flex-1 basis-48">
        <p className="font-medium break-words">{title}</p>
        <p className="text-xs break-words text-muted">{detail}</p>
      </div>
      {children}
    </li>
  )
}
