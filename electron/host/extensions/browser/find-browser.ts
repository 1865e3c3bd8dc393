import type { Layers } from '../../base/settings/layers.ts'
import { findProgram } from '../../base/settings/locate.ts'

const USUAL = [
  'google-chrome',
  'google-chrome-stable',
  'chromium',
  'chromium-browser',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
]

let usual: string | undefined

/** Undefined if the agent is to have no browser. */
export function findBrowser(settings: Layers): string | undefined {
  if (!settings.get('workbench.browser.enableChatTools')) return undefined
  const named = settings.get('coppice.browser.program')
  if (named) return findProgram(named) ?? named
  usual ??= USUAL.map(findProgram).find(Boolean)
  return usual
}
