import type { ShellBridge } from '#shared/shell-bridge.ts'

/** Undefined in a browser tab. */
export const shell = (window as { coppiceShell?: ShellBridge }).coppiceShell

/** What the address that Coppice printed carried. It is taken out of the address bar and the history at once. */
function takeLaunchParameters(): URLSearchParams {
  if (!location.hash.startsWith('#token=')) return new URLSearchParams()
  const parameters = new URLSearchParams(location.hash.slice(1))
  localStorage.setItem('token', parameters.get('token') ?? '')
  history.replaceState(null, '', '#/')
  return parameters
}

const launchFolder = takeLaunchParameters().get('folder')
// Pasting a new address over the old one changes only the fragment, which loads nothing.
addEventListener('hashchange', () => location.hash.startsWith('#token=') && location.reload())

export const browserToken = () => localStorage.getItem('token') ?? ''

export function onOpenFolder(listener: (folder: string) => void): (() => void) | undefined {
  if (launchFolder) listener(launchFolder)
  return shell?.onOpenFolder(listener)
}
