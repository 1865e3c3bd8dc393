import { X } from 'lucide-react'
import { create } from 'zustand'
import { toProblem } from '#shared/problem.ts'
import { Button } from './button.tsx'
import { classes } from './classes.ts'
import { WithCode } from './code.tsx'

interface Toast {
  message: string
  failed?: boolean
  action?: { label: string; run(): void }
}

const SHOWN_MS = 8000
const FAILURE_SHOWN_MS = 20_000

const useToast = create<{ toast?: Toast }>(() => ({}))
export const dismissToast = () => useToast.setState({ toast: undefined })

/** One at a time. It stays while the pointer or the focus is on it. */
export function showToast(toast: Toast): void {
  useToast.setState({ toast })
  const wait = () => setTimeout(end, toast.failed ? FAILURE_SHOWN_MS : SHOWN_MS)
  function end() {
    if (useToast.getState().toast !== toast) return
    if (document.querySelector('[data-toast]:is(:hover, :focus-within)')) wait()
    else dismissToast()
  }
  wait()
}

export function showFailure(error: unknown): void {
  showToast({ message: toProblem(error).message, failed: true })
}

export function Toasts() {
  const toast = useToast((state) => state.toast)
  return (
    // In the corner, which has neither the composer nor a header's buttons.
    <div role="status" data-toast className="fixed right-5 bottom-16 z-30 w-max max-w-[min(28rem,42vw)]">
      {toast && (
        <div
          className={classes(
            'flex items-center gap-2 rounded-lg border py-1 pr-1 pl-3 shadow-xl',
            toast.failed ? 'border-danger-line bg-danger-wash' : 'border-line-strong bg-card',
          )}
        >
          <p className="mr-1 min-w-0 break-words">
            <WithCode>{toast.message}</WithCode>
          </p>
          {toast.action && (
            <Button
              onClick={() => {
                dismissToast()
                toast.action?.run()
              }}
            >
              {toast.action.label}
            </Button>
          )}
          <Button variant="quiet" aria-label="Dismiss" onClick={dismissToast}>
            <X size={13} />
          </Button>
        </div>
      )}
    </div>
  )
}
