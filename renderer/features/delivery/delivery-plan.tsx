// What a delivery would do, and the concerns that the user must allow first.

import pLimit from 'p-limit'
import { useState } from 'react'
import type { PreviewRequest } from '#shared/contract/delivery.ts'
import { type Concern, describePlan } from '#shared/delivery.ts'
import type { Session } from '#shared/session.ts'
import { useHostQuery } from '../../state/queries.ts'
import { Checkbox } from '../../ui/checkbox.tsx'
import { CodeBlock } from '../../ui/code.tsx'
import { Disclosure } from '../../ui/disclosure.tsx'
import { FindingLine } from '../../ui/finding.tsx'
import { Waiting } from '../../ui/waiting.tsx'

// Land… asks for a plan of every session. In turn, the rows that are in view fill first.
const inTurn = pLimit(3)

export function usePlan(
  { id, workspace: { changes, files, baseRef } }: Session,
  request: Omit<PreviewRequest, 'id'>,
) {
  return useHostQuery(
    (_, client) => ({
      queryKey: ['delivery-plan', id, request],
      queryFn: () => inTurn(() => client.delivery.preview({ id, ...request })),
    }),
    { version: [changes?.revision, files?.head, baseRef] },
  )
}

/** The keys of the concerns that the user has ticked. */
export function useAllowed() {
  const [keys, setKeys] = useState<string[]>([])
  return {
    keys,
    set: (key: string, on: boolean) => setKeys(on ? [...keys, key] : keys.filter((one) => one !== key)),
  }
}

export type Allowed = ReturnType<typeof useAllowed>

const consents: Record<Concern['kind'], string> = {
  secrets: 'Deliver it even so',
  unpushed: 'Push them too',
  'left-out': 'Go on without them',
  history: 'Deliver these lines too',
  submodules: 'Deliver it even so',
  others: 'Merge them too',
}

export function ConcernNote({
  concern: { kind, key, text, detail },
  allowed,
}: {
  concern: Concern
  allowed: Allowed
}) {
  return (
    <div className="space-y-1.5 rounded-md bg-warn-wash px-2.5 py-1.5 text-xs">
      <p className="break-words text-warn">{text}</p>
      {detail && <CodeBlock>{detail}</CodeBlock>}
      <Checkbox
        label={consents[kind]}
        checked={allowed.keys.includes(key)}
        onChange={(on) => allowed.set(key, on)}
      />
    </div>
  )
}

export function PlanLines({
  plan: { data, problem },
  allowed,
}: {
  plan: ReturnType<typeof usePlan>
  allowed: Allowed
}) {
  if (problem) return null
  // As high as the usual two lines, so that the fields below stay where they are.
  if (!data)
    return (
      <div className="min-h-10 text-xs">
        <Waiting>Working out what goes</Waiting>
      </div>
    )
  return (
    <fieldset aria-label="What goes" className="min-h-10 min-w-0 space-y-1.5">
      {describePlan(data).map((finding) => (
        <FindingLine key={finding.text} {...finding} />
      ))}
      {data.commits.map(
        ({ id, subject, patch }) =>
          patch && (
            <Disclosure key={id} summary={`${id.slice(0, 7)} ${subject}`}>
              <CodeBlock>{patch}</CodeBlock>
            </Disclosure>
          ),
      )}
      {data.concerns.map((concern) => (
        <ConcernNote key={concern.key} concern={concern} allowed={allowed} />
      ))}
    </fieldset>
  )
}
