import { History } from 'lucide-react'
import type { PastConversation } from '#shared/target.ts'
import { useHostQuery } from '../../state/queries.ts'
import { WithCode } from '../../ui/code.tsx'
import { MenuItem } from '../../ui/menu.tsx'
import { Picker } from '../../ui/picker.tsx'
import { Waiting } from '../../ui/waiting.tsx'

interface ConversationPickerProps {
  target: string
  repositoryId: string
  chosen?: PastConversation
  onChange(conversation?: PastConversation): void
}

export function ConversationPicker({ onChange, ...props }: ConversationPickerProps) {
  return (
    <Picker label="Conversation" icon={History} shown={props.chosen?.title ?? 'New conversation'}>
      {() => <Conversations {...props} onChange={onChange} />}
    </Picker>
  )
}

function Conversations({ target, repositoryId, chosen, onChange }: ConversationPickerProps) {
  const { data, problem, loading } = useHostQuery((api) =>
    api.targets.conversations.queryOptions({ input: { target, repositoryId } }),
  )
  return (
    <>
      <MenuItem id=" new" label="New conversation" chosen={!chosen} onSelect={() => onChange()} />
      {data?.map((past) => (
        <MenuItem
          key={past.id}
          id={past.id}
          label={past.title}
          hint={past.updatedAt ? new Date(past.updatedAt).toLocaleDateString() : ''}
          chosen={past.id === chosen?.id}
          onSelect={() => onChange(past)}
        />
      ))}
      <div className="px-2 py-1.5 text-xs text-muted empty:hidden">
        {loading && <Waiting>Asking for its past conversations</Waiting>}
        <WithCode>{problem?.message ?? ''}</WithCode>
        {data?.length === 0 && 'It has had no conversation in this repository to go on from.'}
      </div>
    </>
  )
}
