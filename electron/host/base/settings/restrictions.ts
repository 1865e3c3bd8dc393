import { permissionShape } from './permission-schema.ts'
import type { SettingKey } from './schema.ts'

const ONLY_FOR_DISPLAY: string[] = ['chat.tools.terminal.outputLocation'] satisfies SettingKey[]

const OTHERS: string[] = [
  'chat.tools.global.autoApprove',
  'chat.mcp.access',
  'coppice.mcp.requireSandbox',
  // A hook can refuse a tool call.
  'chat.useHooks',
  'chat.useClaudeHooks',
  'chat.hookFilesLocations',
  'workbench.browser.enableChatTools',
  'github.copilot.chat.tools.memory.enabled',
  'coppice.repositories',
] satisfies SettingKey[]

/** Whether an agent could do more than the user meant if this setting were dropped. */
export function restricts(key: string): boolean {
  if (ONLY_FOR_DISPLAY.includes(key)) return false
  return Object.hasOwn(permissionShape, key) || key.startsWith('coppice.limits.') || OTHERS.includes(key)
}
