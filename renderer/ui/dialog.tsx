import { X } from 'lucide-react'
import { Dialog as Primitive } from 'radix-ui'
import { type ReactNode, useEffect, useState } from 'react'
import { Button } from './button.tsx'
import { classes } from './classes.ts'

interface ModalProps {
  onClose(): void
  wide?: boolean
  children: ReactNode
}

export function Modal({ onClose, wide, children }: ModalProps) {
  // Left on the page, the focus would turn the next letters typed into commands.
  const [opener] = useState(() => document.activeElement as HTMLElement | null)
  useEffect(
    () => () => {
      if (document.activeElement === document.body) opener?.focus({ preventScroll: true })
    },
    [opener],
  )
  return (
    <Primitive.Root open onOpenChange={(open) => open || onClose()}>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-40 bg-black/45" />
        <Primitive.Content
          data-modal
          // A stray click must not throw away what has been typed.
          onPointerDownOutside={(event) =>
            document.querySelector('[data-modal] form') && event.preventDefault()
          }
          className={classes(
            'fixed top-[10vh] left-1/2 z-50 max-h-[84vh] max-w-[92vw] -translate-x-1/2 overflow-y-auto rounded-xl border border-line-strong bg-card shadow-2xl outline-none',
            wide ? 'w-[820px]' : 'w-[560px]',
          )}
        >
          {children}
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive.Root>
  )
}

interface FormDialogProps extends ModalProps {
  title: string
  description: ReactNode
  /** Adds Cancel and the button that submits, after any `actions`. */
  submit?: { label: string; busy?: boolean; disabled?: boolean; autoFocus?: boolean }
  actions?: ReactNode
  /** Given while the form holds a draft, which closing keeps. */
  onDiscard?(): void
  onSubmit(): void
}

export function FormDialog({
  title,
  description,
  submit,
  actions,
  onDiscard,
  onSubmit,
  onClose,
  wide,
  children,
}: FormDialogProps) {
  return (
    <Modal onClose={onClose} wide={wide}>
      <form
        className="space-y-4 p-5"
        noValidate
        onSubmit={(event) => {
          event.preventDefault()
          onSubmit()
        }}
      >
        <header className="pr-8">
          <Primitive.Title className="text-[15px] font-semibold">{title}</Primitive.Title>
          <Primitive.Description className="mt-1 break-words text-muted">{description}</Primitive.Description>
        </header>
        {children}
        <footer className="sticky bottom-0 -mx-5 -mb-5 flex items-center justify-end gap-2 border-t bg-card px-5 py-3">
          {actions}
          {submit && (
            <>
              {onDiscard && (
                <Button
                  variant="quiet"
                  onClick={() => {
                    onDiscard()
                    onClose()
                  }}
                >
                  Discard
                </Button>
              )}
              <Button onClick={onClose}>{onDiscard ? 'Keep for later' : 'Cancel'}</Button>
              <Button
                type="submit"
                variant="primary"
                busy={submit.busy}
                disabled={submit.disabled}
                autoFocus={submit.autoFocus}
              >
                {submit.label}
              </Button>
            </>
          )}
        </footer>
        <Button variant="quiet" aria-label="Close" className="absolute top-4 right-3" onClick={onClose}>
          <X size={14} />
        </Button>
      </form>
    </Modal>
  )
}
