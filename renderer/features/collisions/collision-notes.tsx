import type { Finding } from '#shared/finding.ts'
import type { Collision, Overlap } from '#shared/landing.ts'
import { describeUpdate } from '#shared/landing-wording.ts'
import type { LineRange } from '#shared/review.ts'
import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { describeLines } from '#shared/wording.ts'
import { listed } from '#shared/words.ts'
import { host, useHost } from '../../state/host-state.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { classes } from '../../ui/classes.ts'
import { CodeBlock } from '../../ui/code.tsx'
import { Disclosure } from '../../ui/disclosure.tsx'
import { FileLink } from '../../ui/file-link.tsx'
import { FindingLine } from '../../ui/finding.tsx'
import { showFailure, showToast } from '../../ui/toasts.tsx'
import { fastForward } from './base-lag.tsx'
import { useCollisions } from './use-collisions.ts'

const MOST_FILES = 20

const conflicts = ({ files }: Collision) => files.some((file) => file.conflicts)

function otherName({ sessions }: Collision, { id, workspace: { baseRef } }: Session): string {
  const other = sessions.find((one) => one !== id)
  return other ? `“${useHost.getState().sessions?.[other]?.title}”` : baseRef
}

function findingOf(some: Collision[], session: Session): Finding {
  const names = listed(
    some.map((one) => otherName(one, session)),
    2,
  )
  return some.some(conflicts)
    ? { tone: 'warn', text: `Would conflict with ${names}` }
    : { tone: 'plain', text: `Touches the same file as ${names}` }
}

function namingFiles(collision: Collision, session: Session): Finding {
  const finding = findingOf([collision], session)
  const files = collision.files.filter((file) => file.conflicts === conflicts(collision))
  return {
    ...finding,
    text: `${finding.text}: ${listed(
      files.map(({ path }) => path),
      2,
    )}`,
  }
}

/** Only a real conflict earns a place on a card. */
export function useConflictFinding(session: Session): Finding | undefined {
  const some = useCollisions(session.id).filter(conflicts)
  return some[0] && findingOf(some, session)
}

export function CollisionLines({ session }: { session: Session }) {
  const all = useCollisions(session.id)
  return [all.filter(conflicts), all.filter((one) => !conflicts(one))]
    .filter((some) => some.length > 0)
    .map((some) => findingOf(some, session))
    .map((finding) => <FindingLine key={finding.tone} {...finding} />)
}

export async function updateFromBase(session: Session, resolve = false): Promise<void> {
  try {
    const updated = await host().landing.update({ id: session.id, resolve })
    const { lag } = updated
    const catchUp =
      lag?.ahead === 0 && updated.conflicts.length === 0
        ? () => fastForward(session.workspace.repositoryId, lag).then(() => updateFromBase(session, resolve))
        : undefined
    showToast({
      message: describeUpdate(updated),
      action: catchUp && { label: 'Fast-forward and update', run: () => catchUp().catch(showFailure) },
    })
  } catch (error) {
    const { code, message } = error as { code?: string; message: string }
    if (code !== 'update-conflict') throw error
    showToast({
      message,
      failed: true,
      action: {
        label: 'Have the agent resolve it',
        run: () => updateFromBase(session, true).catch(showFailure),
      },
    })
  }
}

export function CollisionNotes({ session }: { session: Session }) {
  const all = useCollisions(session.id).toSorted((a, b) => Number(conflicts(b)) - Number(conflicts(a)))
  if (all.length === 0) return null
  const notes = all.map((collision) => (
    <div
      key={collision.sessions.join()}
      className={classes('rounded-md px-2.5', conflicts(collision) && 'bg-warn-wash py-1.5')}
    >
      <Disclosure summary={<FindingLine {...namingFiles(collision, session)} />}>
        <div className="space-y-2">
          {collision.files.slice(0, MOST_FILES).map((file) => (
            <SharedFile
              key={file.path}
              file={file}
              other={otherName(collision, session)}
              isFirst={collision.sessions[0] === session.id}
            />
          ))}
          {collision.sessions.length === 1 && (
            <ActionButton disabled={isActive(session)} action={() => updateFromBase(session, true)}>
              {conflicts(collision)
                ? 'Update, and have the agent resolve it'
                : `Update from ${session.workspace.baseRef}`}
            </ActionButton>
          )}
        </div>
      </Disclosure>
    </div>
  ))
  const gravest = all.some(conflicts) ? all.filter(conflicts) : all
  return (
    <section aria-label="Collisions" className="text-xs">
      {all[1] ? (
        <Disclosure summary={<FindingLine {...findingOf(gravest, session)} />}>
          <div className="space-y-1">{notes}</div>
        </Disclosure>
      ) : (
        notes
      )}
    </section>
  )
}

const ranges = (some: LineRange[] = []) =>
  some.map((range) => describeLines(range).toLowerCase()).join(', ') || 'the whole file'

function SharedFile({ file, other, isFirst }: { file: Overlap; other: string; isFirst: boolean }) {
  const ordered = <Item,>(pair: Item[]) => (isFirst ? pair : pair.toReversed())
  const [here, there] = ordered(file.lines)
  return (
    <div className="space-y-1">
      <p className="break-words text-muted">
        <FileLink place={{ path: file.path }}>
          <code className="text-ink">{file.path}</code>
        </FileLink>{' '}
        {file.conflicts ? 'conflicts' : 'merges cleanly'}: {ranges(here)} here, and {ranges(there)} there
      </p>
      {[...file.clashes.entries()].map(([position, { ours, theirs }]) => (
        <div key={position} className="grid grid-cols-2 gap-x-2 gap-y-1">
          <p className="text-muted">This session</p>
          <p className="truncate text-muted">{other}</p>
          {[...ordered([ours, theirs]).entries()].map(([side, text]) => (
            <CodeBlock key={side}>{text.trimEnd() || '(removed)'}</CodeBlock>
          ))}
        </div>
      ))}
    </div>
  )
}
