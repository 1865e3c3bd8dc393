import { describeTryOut } from '#shared/landing-wording.ts'
import type { Session } from '#shared/session.ts'
import { host, useEveryRepository, useHost } from '../../state/host-state.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import type { MenuAction } from '../../ui/action-menu.tsx'
import { showToast } from '../../ui/toasts.tsx'

const putBack = async (id: string) => host().worktrees.putBack({ id })

export function tryOutAction({ id, workspace }: Session): MenuAction {
  if (workspace.trying) return { title: 'Put my files back', run: () => putBack(id) }
  return {
    title: 'Try it in my checkout',
    async run() {
      const leftOut = await host().worktrees.tryOut({ id })
      if (leftOut[0]) showToast({ message: describeTryOut(leftOut) })
    },
  }
}

/** On every page, since the user's checkout is not what they left there. */
export function TryOutBanners() {
  const repositories = useEveryRepository()
  const sessions = useHost((state) => state.sessions)
  return Object.values(sessions ?? {}).flatMap(({ id, title, workspace }) =>
    workspace.trying ? (
      <div
        key={id}
        role="status"
        className="flex items-center gap-3 rounded-lg border border-warn-line bg-warn-wash px-3 py-1.5"
      >
        <p className="min-w-0 flex-1 truncate">
          Your checkout of {repositories.find((one) => one.id === workspace.repositoryId)?.name} has the files
          of “{title}”.
        </p>
        <ActionButton action={() => putBack(id)}>Put my files back</ActionButton>
      </div>
    ) : (
      []
    ),
  )
}
