import type { Notice } from '#shared/shell-bridge.ts'
import { isMac } from '../../state/commands.ts'
import { shell } from '../../state/shell.ts'

export function showNotification(notice: Notice, onClick: () => void): { close(): void } | undefined {
  const { id, title, body } = notice
  if (shell && isMac) {
    void shell.notify(notice).then((wasClicked) => wasClicked && onClick())
    return { close: () => void shell?.dismiss(id) }
  }
  if (Notification.permission !== 'granted') return undefined
  // Some Linux desktops read a body as markup.
  const notification = new Notification(title, { body: body.replaceAll('<', '‹'), tag: id })
  notification.onclick = onClick
  return notification
}
