import { Layers } from 'lucide-react'
import { useState } from 'react'
import { openDialog } from '../../state/dialogs.ts'
import { useOverview } from '../../state/host-state.ts'
import { Button } from '../../ui/button.tsx'
import { inputLook } from '../../ui/field.tsx'
import { Page } from '../../ui/page.tsx'
import { Choice, type Option } from '../../ui/picker.tsx'
import { useConnections } from './connections.tsx'
import { groupTitles, SettingList } from './setting-list.tsx'

export const settingsSections = [
  'Appearance',
  'Models',
  'Agents',
  'Repositories',
  'Machines',
  'Health',
  ...groupTitles,
]

export function SettingsPage() {
  const { repositories } = useOverview()
  const [search, setSearch] = useState('')
  const [chosenId, setChosenId] = useState('')
  const repositoryId = repositories.find(({ id }) => id === chosenId)?.id
  const connections = useConnections(search)
  const sections = repositoryId ? [] : connections
  return (
    <Page
      title="Settings"
      lead={
        repositoryId &&
        "What you set here is saved in your own settings, and wins over the repository's .vscode/settings.json."
      }
      actions={
        <>
          <Choice
            label="Scope"
            icon={Layers}
            value={repositoryId ?? ''}
            options={[
              ['', 'All repositories'],
              ...repositories.map(({ id, name, path }): Option => [id, name, path]),
            ]}
            onChange={setChosenId}
          />
          <Button onClick={() => openDialog({ name: 'settings-json' })}>Edit JSON</Button>
        </>
      }
    >
      <input
        aria-label="Search settings"
        placeholder="Search settings"
        value={search}
        onChange={(event) => setSearch(event.target.value)}
        className={inputLook}
      />
      {sections}
      <SettingList search={search} repositoryId={repositoryId} isAlone={sections.length === 0} />
    </Page>
  )
}
