import { useRepository } from '../../state/host-state.ts'
import { FindingLine } from '../../ui/finding.tsx'

export function RepositoryWarning({ repositoryId }: { repositoryId: string }) {
  const warning = useRepository(repositoryId)?.warning
  return warning ? <FindingLine tone="warn" text={warning} /> : null
}
