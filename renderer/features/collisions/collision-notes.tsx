import type { Finding } from '#shared/finding.ts'
import type { Collision, Overlap } from '#shared/landing.ts'
import { describeUpdate } from '#shared/landing-wording.ts'
import type { LineRange } from '#shared/review.ts'
import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { describeLines } from '#shared/wording.ts'
import { listed } from '#shared/words.ts'
import { host, useHost } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { classes } from '../../ui/classes.ts'
import { CodeBlock } from '../../ui/code.tsx'
import { Disclosure } from '../../ui/disclosure.tsx'
import { FileLink } from '../../ui/file-link.tsx'
import { FindingLine } from '../../ui/finding.tsx'
import { Loading } from '../../ui/loading.tsx'
import { showFailure, showToast } from '../../ui/toasts.tsx'
import { fastForward } from './base-lag.tsx'
import { useCollisionSummary, useCollisionsVersion } from './use-collisions.ts'

const conflicts = ({ files }: Collision) => files.some((file) => file.conflicts)

const nameOf = (other: string, { id, workspace }: Session, upstream?: string) =>
  other === id ? (upstream ?? workspace.baseRef) : `“${useHost.getState().sessions?.[other]?.title}”`

const nameOfOther = ({ sessions, upstream }: Collision, session: Session) =>
  nameOf(sessions.find((one) => one !== session.id) ?? session.id, session, upstream)

const finding = (isConflict: boolean, names: string): Finding =>
  isConflict
    ? { tone: 'warn', text: `Would conflict with ${names}` }
    : { tone: 'plain', text: `Touches the same file as ${names}` }

/** Conflicts come first. */
function useCollisionFindings(session: Session): Finding[] {
  const summary = useCollisionSummary(session.id)
  return (['conflicts', 'touches'] as const).flatMap((kind) => {
    const { count = 0, first = [] } = summary?.[kind] ?? {}
    const names = first.map((other) => nameOf(other, session, summary?.upstream))
    if (count > first.length) names.push(`${count - first.length} more`)
    return count > 0 ? finding(kind === 'conflicts', listed(names)) : []
  })
}

function namingFiles(collision: Collision, session: Session): Finding {
  const isConflict = conflicts(collision)
  const paths = collision.files.flatMap((file) => (file.conflicts === isConflict ? file.path : []))
  return finding(isConflict, `${nameOfOther(collision, session)}: ${listed(paths, 2)}`)
}

/** Only a real conflict earns a place on a card. */
export const useConflictFinding = (session: Session) =>
  useCollisionFindings(session).find(({ tone }) => tone === 'warn')

export function CollisionLines({ session }: { session: Session }) {
  return useCollisionFindings(session).map((one) => <FindingLine key={one.tone} {...one} />)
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
  const [gravest] = useCollisionFindings(session)
  const { data = [] } = useHostQuery(
    (api) => api.landing.collisionsOf.queryOptions({ input: { id: session.id } }),
    {
      enabled: gravest !== undefined,
      version: useCollisionsVersion(),
    },
  )
  const all = data
    .filter(({ sessions }) => sessions.includes(session.id))
    .sort((a, b) => Number(conflicts(b)) - Number(conflicts(a)))
  if (!gravest || all.length === 0) return null
  const notes = all.map((collision) => (
    <div
      key={collision.sessions.join()}
      className={classes('rounded-md px-2.5', conflicts(collision) && 'bg-warn-wash py-1.5')}
    >
      <Disclosure summary={<FindingLine {...namingFiles(collision, session)} />}>
        <Overlaps session={session} collision={collision} />
      </Disclosure>
    </div>
  ))
  return (
    <section aria-label="Collisions" className="text-xs">
      {all[1] ? (
        <Disclosure summary={<FindingLine {...gravest} />}>
          <div className="space-y-1">{notes}</div>
        </Disclosure>
      ) : (
        notes
      )}
    </section>
  )
}

function Overlaps({ session, collision }: { session: Session; collision: Collision }) {
  const [id, other] = collision.sessions
  const { data, problem } = useHostQuery(
    (api) => api.landing.overlaps.queryOptions({ input: { id, other } }),
    { version: useCollisionsVersion() },
  )
  const { repositoryId, baseRef } = session.workspace
  async function update() {
    if (collision.upstream) await fastForward(repositoryId, { branch: baseRef })
    await updateFromBase(session, true)
  }
  return (
    <div className="space-y-2">
      {!data && <Loading problem={problem}>Comparing the lines</Loading>}
      {data?.map((file) => (
        <SharedFile
          key={file.path}
          file={file}
          other={nameOfOther(collision, session)}
          isFirst={id === session.id}
        />
      ))}
      {!other && (
        <ActionButton disabled={isActive(session)} action={update}>
          {conflicts(collision)
            ? `${collision.upstream ? `Fast-forward ${baseRef}` : 'Update'}, and have the agent resolve it`
            : `Update from ${baseRef}`}
        </ActionButton>
      )}
    </div>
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
