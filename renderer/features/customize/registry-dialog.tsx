import { useState } from 'react'
import type { RegistryEntry } from '#shared/mcp.ts'
import { closeDialog } from '../../state/dialogs.ts'
import { host } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { Button } from '../../ui/button.tsx'
import { CodeBlock } from '../../ui/code.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Entry } from '../../ui/section.tsx'
import { useAction } from '../../ui/use-action.ts'
import { Waiting } from '../../ui/waiting.tsx'
import { useOwner } from './file-dialogs.tsx'

type Picked = RegistryEntry['ways'][number] & { name: string }

export function RegistryDialog({ repositoryId }: { repositoryId?: string }) {
  const [typed, setTyped] = useState('')
  const [query, setQuery] = useState('')
  const [picked, setPicked] = useState<Picked>()
  const {
    data: entries = [],
    problem,
    loading,
  } = useHostQuery((api) => api.mcp.search.queryOptions({ input: { query } }))
  if (picked)
    return <AddServer picked={picked} repositoryId={repositoryId} onBack={() => setPicked(undefined)} />
  return (
    <FormDialog
      wide
      title="Add from the MCP registry"
      description="Anyone can publish there, so check who has."
      onSubmit={() => setQuery(typed)}
      onClose={closeDialog}
    >
      <Field
        autoFocus
        label="Search by name"
        value={typed}
        onChange={setTyped}
        beside={<Button type="submit">Search</Button>}
      />
      <ProblemNote problem={loading ? undefined : problem} />
      {loading && <Waiting>Searching</Waiting>}
      {!loading && !problem && (
        <ul aria-label="Servers" className="divide-y rounded-xl border">
          {entries.map(({ name, title, description, version, ways }) => (
            <Entry key={`${title} ${version}`} title={`${title} ${version}`} detail={description}>
              {[...ways.entries()].map(([position, way]) => (
                <Button key={position} onClick={() => setPicked({ ...way, name })}>
                  {way.label}…
                </Button>
              ))}
              {ways.length === 0 && <span className="text-xs text-muted">No form that Coppice can run</span>}
            </Entry>
          ))}
          {entries.length === 0 && <Entry title="Nothing was found" detail="Try a shorter name." />}
        </ul>
      )}
    </FormDialog>
  )
}

function AddServer({
  picked,
  repositoryId,
  onBack,
}: {
  picked: Picked
  repositoryId?: string
  onBack(): void
}) {
  const { server, inputs } = picked
  const [name, setName] = useState(picked.name)
  const owner = useOwner(repositoryId)
  const { busy, problem, run } = useAction()
  const add = () =>
    host().mcp.add({ repositoryId: owner.repositoryId, name, server, inputs }).then(closeDialog)
  return (
    <FormDialog
      title={`Add ${picked.name}`}
      description="This goes into mcp.json. You are asked to trust it, and for any input, before it first starts."
      submit={{ label: 'Add', busy }}
      onSubmit={() => run(add)}
      onClose={onBack}
    >
      <Field label="Name" value={name} onChange={setName} />
      <CodeBlock>{JSON.stringify(server, null, 2)}</CodeBlock>
      {owner.picker}
      <ProblemNote problem={problem} />
    </FormDialog>
  )
}
