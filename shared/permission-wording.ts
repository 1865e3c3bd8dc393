import type { Blocked, Level, Opening, Permit, Scope } from './permissions.ts'
import { hostAndPort, TRUST_SERVICE } from './permissions.ts'
import type { Containment } from './target.ts'
import { listed } from './words.ts'

const SANDBOX_STAYS =
  'The sandbox stays on, and what it blocks is refused without asking you. Where the sandbox is off, commands run with all of your access.'

export const levelWords: Record<Level, { name: string; summary: string; warning?: string }> = {
  default: { name: 'Default Approvals', summary: 'Asks when no rule decides' },
  bypass: {
    name: 'Bypass Approvals',
    summary: 'Asks only questions',
    warning: `The agent runs commands, edits sensitive files and fetches public pages without asking, and retries after errors. Text that it reads can steer it, and a fetch can carry your code away. ${SANDBOX_STAYS}`,
  },
  autopilot: {
    name: 'Autopilot',
    summary: 'Works until it is done',
    warning: `The agent runs commands, edits sensitive files and fetches public pages without asking, answers its own questions, and goes on until it declares the task complete or reaches a limit. Text that it reads can steer it, and a fetch can carry your code away. ${SANDBOX_STAYS}`,
  },
}

/** The preference that says that a level's warning has been seen. */
export const warnedKey = (level: Level) => `warned.${level}`

export const containmentWords: Record<Containment, { name: string; summary: string }> = {
  sandbox: {
    name: 'Coppice sandbox',
    summary: "The agent and its commands run in Coppice's sandbox, with its API hosts and its own login",
  },
  container: {
    name: 'Dev Container',
    summary:
      "Commands run in the repository's Dev Container. Its definition, and not Coppice, decides which hosts they reach",
  },
  own: {
    name: 'Own sandbox',
    summary: "The agent runs outside Coppice's sandbox, and only its own holds it",
  },
  none: { name: 'No sandbox', summary: 'The agent and its commands run with all of your access' },
}

export const scopeWords: Record<Scope, string> = {
  session: 'for this session',
  repository: 'for this repository',
  always: 'always',
}

/** Invisible and direction-changing characters could make a command read as another one. */
export function showInvisible(text: string): string {
  return text.replace(/[^\P{C}\n\t]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`)
}

/** Words as one would type them into a shell. */
export function spell(words: string[]): string {
  return words
    .map((word) => (/^[^\s'"\\$`;&|<>()]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`))
    .join(' ')
}

/** Completes "Allows …". Backticks mark what is quoted. */
export function describePermits(permits: Permit[]): string {
  const outside = permits.some((permit) => 'outside' in permit && permit.outside)
  return listed(permits.map(describePermit), permits.length) + (outside ? ', outside the sandbox' : '')
}

const quoted = (text: string) => `\`${showInvisible(text).replaceAll('`', '\\u{60}')}\``

function describePermit(permit: Permit): string {
  switch (permit.kind) {
    case 'command':
      return permit.exact
        ? `exactly ${quoted(spell(permit.words))}`
        : `${quoted(spell(permit.words))} with any arguments`
    case 'line':
      return `exactly the line ${quoted(permit.line)}`
    case 'host':
      return `connections to ${quoted(hostAndPort(permit))}`
    case 'url':
      return `${permit.phase === 'request' ? 'requests to' : 'unreviewed pages from'} ${quoted(permit.pattern)} and below${permit.local ? ', at a private address' : ''}`
    case 'read':
      return `file tools to read ${quoted(permit.path)}`
    case 'write':
      return `file tools to change ${quoted(permit.path)}`
    case 'tool': {
      const tool = permit.tool.endsWith('/*')
        ? `every ${quoted(permit.tool.slice(0, -2))} tool`
        : quoted(permit.tool)
      return permit.phase === 'request' ? `calls to ${tool}` : `unreviewed results of ${tool}`
    }
    case 'port':
      return `commands to reach port ${permit.port} on this machine`
    case 'socket':
      return permit.path === TRUST_SERVICE
        ? "commands to use macOS's certificate checks"
        : `commands to use the socket ${quoted(permit.path)}`
    case 'file':
    case 'folder':
      return `commands to read ${quoted(permit.path)}`
    case 'writable':
      return `commands to change ${quoted(permit.path)}`
  }
}

export const openingRisks: Record<Opening['kind'], string> = {
  port: 'Any command can then use the service on that port, and read or destroy whatever it lets a local client.',
  socket:
    "Any command can then do whatever the socket's service offers. A Docker socket gives full control of this machine.",
  file: 'Any command can then read the file, show it to the model, and send it to any host that is allowed.',
  folder:
    'Any command can then read all that is in it, show that to the model, and send it to any host that is allowed.',
  writable: 'Any command can then change or delete what is there, and no checkpoint can undo that.',
}

export const needWords = {
  registries: {
    title: 'Package registries',
    risk: 'Commands reach these without asking.',
    flag: '--registry, --no-registries',
  },
  logins: {
    title: 'Registry logins',
    risk: 'Commands get these settings without their tokens. Tick one to let the agent read it whole.',
    flag: '--login',
  },
  files: {
    title: 'Ignored files to copy',
    risk: 'Each new worktree gets a copy, which the agent can read.',
    flag: '--copy',
  },
  variables: {
    title: 'Variables to pass',
    risk: 'Commands get their values, which the agent can read.',
    flag: '--pass-env',
  },
}

export const nameBlocked = ({ permit }: Blocked) =>
  permit.kind === 'host'
    ? hostAndPort(permit)
    : permit.kind === 'port'
      ? `localhost:${permit.port}`
      : permit.path

/** For the agent. */
export const describeBlocked = (blocked: Blocked[]) =>
  blocked[0] &&
  `The sandbox blocked: ${blocked.map((one) => `${nameBlocked(one)} (${one.reason.replace(/\.$/, '')})`).join('; ')}.`
