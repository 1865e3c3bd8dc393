import { Caution } from '../../ui/caution.tsx'

export function ConflictNote() {
  return (
    <Caution>
      The same lines changed elsewhere while you were editing. Both versions are between the markers: keep
      what you want, then save.
    </Caution>
  )
}
