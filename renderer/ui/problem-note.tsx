import { CircleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Problem } from '#shared/problem.ts'
import { CodeBlock, WithCode } from './code.tsx'
import { Disclosure } from './disclosure.tsx'

/** In a tall dialog it would appear out of sight, and the button would seem to have done nothing. */
function revealInDialog(note: HTMLElement | null): void {
  if (note?.closest('[data-modal]')) note.scrollIntoView({ block: 'nearest' })
}

/** What went wrong, with the ways out of it as `children`. */
export function ProblemNote({ problem, children }: { problem?: Problem; children?: ReactNode }) {
  if (!problem) return null
  return (
    <div
      role="alert"
      ref={revealInDialog}
      className="flex scroll-mb-16 gap-2.5 rounded-lg border border-danger-line bg-danger-wash px-3 py-2.5"
    >
      <CircleAlert aria-hidden size={15} className="mt-0.5 shrink-0 text-danger" />
      <div className="min-w-0 flex-1 space-y-2">
        <p className="break-words">
          <WithCode>{problem.message}</WithCode>
        </p>
        {problem.detail && (
          <Disclosure summary="Details">
            <CodeBlock>{problem.detail}</CodeBlock>
          </Disclosure>
        )}
        {children && <div className="flex flex-wrap gap-2">{children}</div>}
      </div>
    </div>
  )
}
