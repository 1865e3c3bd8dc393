import { RadioGroup } from 'radix-ui'
import { useState } from 'react'
import { describePermits } from '#shared/permission-wording.ts'
import { scopes } from '#shared/permissions.ts'
import { usualScope } from '#shared/wording.ts'
import { useCommands } from '../../state/commands.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { WithCode } from '../../ui/code.tsx'
import { Disclosure } from '../../ui/disclosure.tsx'
import { type ApprovalProps, allowLabels, answer } from './answer.tsx'

const bringIntoView = (element: HTMLElement | null) => void element?.scrollIntoView({ block: 'nearest' })

/** The ways to stop being asked, each with exactly what it would allow. */
export function Offers(props: ApprovalProps) {
  const { offers = [], request } = props.approval
  const [offer, setOffer] = useState(0)
  const lengths = [...(request.kind === 'network' ? (['once'] as const) : []), ...scopes]
    .filter((scope) => scope !== usualScope(props.approval))
    .map((scope) => ({ title: allowLabels[scope], run: () => answer(props, { allow: true, scope, offer }) }))
  useCommands(
    lengths.map(({ title, run }) => ({
      title: `${title}: ${describePermits(offers[offer] ?? []).replaceAll('`', '')}`,
      run,
    })),
  )
  return (
    <div className="text-xs">
      <Disclosure summary="More ways to allow">
        <div ref={bringIntoView} className="space-y-2 pb-1">
          <RadioGroup.Root
            aria-label="What a lasting approval allows"
            value={String(offer)}
            onValueChange={(value) => setOffer(Number(value))}
            className="space-y-0.5"
          >
            {offers.map(describePermits).map((text, index) => (
              <RadioGroup.Item
                key={text}
                value={String(index)}
                className="group flex w-full gap-2 rounded text-left text-muted -outline-offset-2 hover:text-ink data-[state=checked]:text-ink"
              >
                <span className="mt-[3px] size-3 shrink-0 rounded-full border border-line-strong group-data-[state=checked]:border-[3.5px] group-data-[state=checked]:border-accent" />
                <span className="min-w-0 break-words">
                  <WithCode>{`Allow ${text}`}</WithCode>
                </span>
              </RadioGroup.Item>
            ))}
          </RadioGroup.Root>
          <div className="flex flex-wrap gap-2">
            {lengths.map(({ title, run }) => (
              <ActionButton key={title} action={run}>
                {title}
              </ActionButton>
            ))}
          </div>
        </div>
      </Disclosure>
    </div>
  )
}
