import { Shield } from 'lucide-react'
import { levelWords, warnedKey } from '#shared/permission-wording.ts'
import type { Level } from '#shared/permissions.ts'
import { useCommands } from '../../state/commands.ts'
import { closeDialog, openDialog } from '../../state/dialogs.ts'
import { usePolicy } from '../../state/host-state.ts'
import { getPreference, setPreference } from '../../state/preferences.ts'
import { ConfirmDialog } from '../../ui/confirm-dialog.tsx'
import { MenuItem } from '../../ui/menu.tsx'
import { Picker } from '../../ui/picker.tsx'
import { SandboxOff } from './badges.tsx'

const needsWarning = (level: Level) => level !== 'default' && !getPreference(warnedKey(level))

/** The first time, only once the user has read the level's warning. */
export function afterWarning(level: Level, proceed: () => unknown, repositoryId = ''): void {
  if (needsWarning(level)) openDialog({ name: 'level-warning', level, proceed, repositoryId })
  else proceed()
}

export function LevelWarningDialog({
  level,
  proceed,
  repositoryId,
}: {
  level: Level
  proceed(): unknown
  repositoryId: string
}) {
  const { name, warning } = levelWords[level]
  const accept = () => {
    setPreference(warnedKey(level), 'yes')
    return proceed()
  }
  return (
    <ConfirmDialog
      title={`Use ${name}?`}
      description={warning}
      confirm={`Use ${name}`}
      action={accept}
      onClose={closeDialog}
    >
      <SandboxOff repositoryId={repositoryId} />
    </ConfirmDialog>
  )
}

interface LevelPickerProps {
  repositoryId: string
  level: Level
  onChange(level: Level): unknown
}

export function LevelPicker({ repositoryId, level, onChange }: LevelPickerProps) {
  const allowed = usePolicy(repositoryId)?.levels ?? []
  const choose = (next: Level) => afterWarning(next, () => onChange(next), repositoryId)
  useCommands(
    allowed.map(
      (one) => one !== level && { title: `Switch to ${levelWords[one].name}`, run: () => choose(one) },
    ),
  )
  return (
    <Picker
      label="Permission level"
      icon={Shield}
      shown={levelWords[level].name}
      warn={level !== 'default'}
      isUsual
    >
      {() => (
        <>
          {allowed.map((one) => (
            <MenuItem
              key={one}
              id={one}
              label={levelWords[one].name}
              hint={levelWords[one].summary}
              chosen={one === level}
              onSelect={() => choose(one)}
            />
          ))}
          {!allowed.includes('autopilot') && (
            <p className="px-2 py-1.5 text-xs text-muted">
              Your administrator has turned off the other levels.
            </p>
          )}
        </>
      )}
    </Picker>
  )
}
