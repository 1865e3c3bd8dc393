import { useEffect, useState } from 'react'
import type { ServerAddress } from '#shared/contract/customizations.ts'
import { isSecretField } from '#shared/form.ts'
import { claimsOf, type McpTool, type Offer } from '#shared/mcp.ts'
import { invalidInput } from '#shared/problem.ts'
import type { Image } from '#shared/target.ts'
import { closeDialog } from '../../state/dialogs.ts'
import { useJsonDraft } from '../../state/drafts.ts'
import { host } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { Badge } from '../../ui/badge.tsx'
import { Button } from '../../ui/button.tsx'
import { CodeBlock } from '../../ui/code.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { Disclosure } from '../../ui/disclosure.tsx'
import { Field } from '../../ui/field.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Segmented } from '../../ui/segmented.tsx'
import { useAction } from '../../ui/use-action.ts'
import { ServerBadges, ServerNews } from './server-controls.tsx'
import { useServers } from './use-servers.ts'

const views = { tools: 'Tools', context: 'Prompts and resources', output: 'Output', traffic: 'Traffic' }
const REFRESH_MS = 1000

export function ServerDialog(address: ServerAddress) {
  const { repositoryId, name, path } = address
  const server = useServers(repositoryId).find((one) => one.name === name && one.path === path)
  const [view, setView] = useState<keyof typeof views>('tools')
  const offer = server?.offer
  return (
    <FormDialog wide title={name} description={path} onSubmit={() => {}} onClose={closeDialog}>
      <div className="flex flex-wrap items-center gap-2">
        <Segmented label="What to show" value={view} options={views} onChange={setView} />
        {server && <ServerBadges server={server} />}
      </div>
      {server && <ServerNews repositoryId={repositoryId} server={server} />}
      {view === 'output' || view === 'traffic' ? (
        <Log address={address} traffic={view === 'traffic'} />
      ) : !offer ? (
        <p className="text-muted">Start the server once to see what it offers.</p>
      ) : view === 'context' ? (
        <Context offer={offer} name={name} />
      ) : (
        <div className="space-y-2">
          {offer.tools.map((tool) => (
            <Disclosure
              key={tool.name}
              summary={<code className="truncate text-xs text-ink">{tool.name}</code>}
              beside={claimsOf(tool).map((claim) => (
                <Badge key={claim} title="The server says so. It grants no approval.">
                  {claim}
                </Badge>
              ))}
            >
              <Trial address={address} tool={tool} />
            </Disclosure>
          ))}
          {offer.tools.length === 0 && <p className="text-muted">It has no tools.</p>}
        </div>
      )}
    </FormDialog>
  )
}

function blankArguments({ inputSchema: { properties = {}, required = [] } }: McpTool): string {
  const blanks: Record<string, unknown> = { number: 0, integer: 0, boolean: false, array: [], object: {} }
  const blank = (schema: { default?: unknown; enum?: unknown[]; type?: string } = {}) =>
    schema.default ?? schema.enum?.[0] ?? blanks[schema.type ?? ''] ?? ''
  return JSON.stringify(
    Object.fromEntries(required.map((name) => [name, blank(Object(properties[name]))])),
    null,
    2,
  )
}

function parseArguments(text: string): Record<string, unknown> {
  try {
    return JSON.parse(text)
  } catch {
    throw invalidInput('The arguments are not valid JSON.')
  }
}

/** By its keys, because half-typed JSON does not parse. */
const namesSecret = (json: string) =>
  [...json.matchAll(/"([^"]*)"\s*:/g)].some(([, name = '']) => isSecretField({ name }))

function Trial({ address, tool }: { address: ServerAddress; tool: McpTool }) {
  const [draft, setDraft] = useJsonDraft<{ text: string }>(
    `mcp-trial.${JSON.stringify([address.path, address.name, tool.name])}`,
  )
  const [unstored, setUnstored] = useState<string>()
  const text = unstored ?? draft?.text ?? blankArguments(tool)
  function change(next: string) {
    const isSecret = namesSecret(next)
    setUnstored(isSecret ? next : undefined)
    setDraft(isSecret ? undefined : { text: next })
  }
  const [result, setResult] = useState<{ ok: boolean; text: string; images: Image[] }>()
  const { busy, problem, run } = useAction()
  const call = async () => {
    setResult(undefined)
    setResult(await host().mcp.call({ ...address, tool: tool.name, input: parseArguments(text) }))
  }
  return (
    <div className="space-y-2 pb-2">
      <p className="text-xs break-words whitespace-pre-wrap text-muted">{tool.description}</p>
      <Disclosure summary="Schema">
        <CodeBlock>{JSON.stringify(tool.inputSchema, null, 2)}</CodeBlock>
      </Disclosure>
      <Field
        label={`Arguments of ${tool.name}`}
        hint="It runs with your checkout as its root, where no checkpoint covers what it changes."
        rows={4}
        className="font-mono text-xs"
        value={text}
        onChange={change}
      />
      <Button busy={busy} onClick={() => run(call)}>
        Run
      </Button>
      <ProblemNote
        problem={problem ?? (result?.ok === false ? { code: 'tool', message: result.text } : undefined)}
      />
      {result?.ok && <CodeBlock>{result.text || 'It returned nothing.'}</CodeBlock>}
      {[...(result?.images ?? []).entries()].map(([position, { mimeType, data }]) => (
        <img
          key={position}
          alt={`Result ${position + 1}`}
          src={`data:${mimeType};base64,${data}`}
          className="max-h-64 rounded-md border"
        />
      ))}
    </div>
  )
}

function Context({ offer: { prompts, resources, instructions }, name }: { offer: Offer; name: string }) {
  const rows = [
    ...prompts.map((one) => [`/${name}.${one.name}`, one.description]),
    ...resources.map((one) => [one.uri, one.name]),
  ]
  return (
    <div className="space-y-2">
      <p className="text-muted">
        {rows[0]
          ? 'In a message, type / for a prompt and # for a resource.'
          : 'It has no prompts and no resources.'}
      </p>
      {rows.map(([what, description]) => (
        <p key={what} className="text-xs break-words">
          <code>{what}</code> <span className="text-muted">{description}</span>
        </p>
      ))}
      {instructions && (
        <Disclosure summary="What it tells the model">
          <CodeBlock>{instructions}</CodeBlock>
        </Disclosure>
      )}
    </div>
  )
}

function Log({ address, traffic }: { address: ServerAddress; traffic: boolean }) {
  const { data = [], reload } = useHostQuery((api) => api.mcp.log.queryOptions({ input: address }))
  useEffect(() => {
    const timer = setInterval(reload, REFRESH_MS)
    return () => clearInterval(timer)
  })
  const marks = { output: '', sent: '→ ', received: '← ' }
  const lines = data
    .filter(({ kind }) => (kind !== 'output') === traffic)
    .map(({ at, kind, text }) => `${new Date(at).toLocaleTimeString('en-GB')} ${marks[kind]}${text}`)
  return <CodeBlock>{lines.reverse().join('\n') || 'Nothing since Coppice started.'}</CodeBlock>
}
