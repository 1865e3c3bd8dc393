import { containmentWords, levelWords } from '#shared/permission-wording.ts'
import type { SessionPolicy } from '#shared/permissions.ts'
import type { Session } from '#shared/session.ts'
import { host, useOverview } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { links, navigate } from '../../state/route.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { Loading } from '../../ui/loading.tsx'
import { Entry, Section } from '../../ui/section.tsx'
import { GrantList } from './grant-list.tsx'

export function PolicyView({ session }: { session: Session }) {
  const { id, unsandboxed } = session
  const { containment, offeredAt } = session.chat
  const { gitDir, container } = session.workspace
  const { data, problem } = useHostQuery((api) => api.permissions.policy.queryOptions({ input: { id } }), {
    version: [useOverview().revision, gitDir, containment, offeredAt],
  })
  if (!data) return <Loading problem={problem}>Reading the policy</Loading>
  const other = container ? containmentWords.container : containment === 'own' && containmentWords.own
  const { name, summary } = levelWords[data.level]
  return (
    <div className="h-full space-y-5 overflow-y-auto p-4">
      <Section
        title="This session"
        action={<Button onClick={() => navigate(links.settings)}>Change settings</Button>}
      >
        <Entry title={name} detail={`${summary}.`} />
        {other ? (
          <Entry title={other.name} detail={`${other.summary}.`} />
        ) : data.sandbox === 'off' ? (
          <Entry title="No sandbox" detail="Commands run with all of your access, under the terminal rules.">
            {unsandboxed && (
              <ActionButton action={async () => host().permissions.waiveSandbox({ id, waived: false })}>
                Use the sandbox
              </ActionButton>
            )}
          </Entry>
        ) : (
          <Sandbox {...data} />
        )}
      </Section>
      <Section title="Grants">
        <GrantList grants={data.grants} />
      </Section>
    </div>
  )
}

function Sandbox(policy: SessionPolicy) {
  const { sandbox, level, mayAskToLeave } = policy
  const otherHosts =
    sandbox === 'allowNetwork'
      ? 'Public hosts are reached unasked.'
      : `Hosts that are not allowed or granted are blocked${level === 'default' ? ' until you answer' : ''}.`
  const lists = {
    'Allowed hosts': policy.allowedDomains,
    "The agent's own hosts, while it runs": policy.agentHosts,
    'Denied hosts': policy.deniedDomains,
    Writable: policy.writable,
    'Never written': policy.frozen,
    "Yours, with the session's changes kept apart": policy.shared,
    Readable: policy.readable,
    Hidden: policy.hidden,
    'Passed variables': policy.variables,
  }
  return (
    <>
      <Entry
        title="Sandbox on"
        detail={`What is not listed below is hidden. ${otherHosts} The agent ${mayAskToLeave ? 'may' : 'cannot'} ask to run a command outside.`}
      />
      {Object.entries(lists).map(
        ([title, lines]) =>
          lines.length > 0 && (
            <Entry
              key={title}
              title={title}
              detail={<code className="break-all whitespace-pre-line">{lines.join('\n')}</code>}
            />
          ),
      )}
    </>
  )
}
