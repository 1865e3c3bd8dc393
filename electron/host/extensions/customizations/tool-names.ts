// What the names in a `tools` list mean, in the spellings of VS Code old and new, GitHub and Claude.
import { asWord } from '#shared/customization.ts'

export interface NamedTool {
  name: string
  /** Its set or its server, and its name there. */
  source: string
  reference: string
  isMcp?: boolean
}

export interface NamedSet {
  name: string
  tools: string[]
}

/** VS Code's sets. Coppice has only some of their members. */
const SETS: Record<string, string> = {
  read: 'readFile problems viewImage terminalLastCommand terminalSelection getTaskOutput getNotebookSummary readNotebookCellOutput readCellOutput',
  edit: 'editFiles createFile createDirectory rename editNotebook createJupyterNotebook',
  search:
    'codebase fileSearch textSearch listDirectory usages changes searchResults searchSubagent findTestFiles',
  execute:
    'runInTerminal getTerminalOutput killTerminal awaitTerminal createAndRunTask runTask runTests testFailure runNotebookCell',
  web: 'fetch webSearch githubRepo',
  browser: 'openBrowserPage readPage clickElement typeInPage screenshotPage readConsole',
  agent: 'runSubagent',
  vscode:
    'memory askQuestions runCommand extensions installExtension newWorkspace getProjectSetupInfo vscodeAPI openSimpleBrowser',
  todo: 'todo',
  coppice: '',
}

const OLD_SETS = ['runCommands', 'runTasks', 'runNotebooks', 'new']

const CLAUDE_NAMES: Record<string, string> = {
  Read: 'read/readFile',
  Edit: 'edit/editFiles',
  Write: 'edit/createFile',
}

/** In lower case, as GitHub ignores it. */
const ALIASES: Record<string, string[]> = {
  execute: ['shell', 'bash', 'powershell', 'runcommands', 'terminalcommand'],
  agent: ['custom-agent', 'runsubagent', 'task'],
  todo: ['todos', 'todowrite'],
  web: ['webfetch', 'websearch'],
  edit: ['multiedit'],
  read: ['notebookread', 'view'],
  browser: ['opensimplebrowser'],
  'web/fetch': ['web_fetch'],
  'edit/editNotebook': ['notebookedit'],
  'search/fileSearch': ['glob'],
  'search/textSearch': ['grep'],
  'search/listDirectory': ['ls'],
  'vscode/askQuestions': ['askuserquestion', 'ask_user'],
  'coppice/skill': ['skill'],
}

const MEANINGS = new Map([
  ...Object.entries(SETS).flatMap(([set, members]) =>
    members.split(' ').map((member) => [member.toLowerCase(), `${set}/${member}`] as const),
  ),
  ...OLD_SETS.map((set) => [set.toLowerCase(), set] as const),
  ...Object.keys(SETS).map((set) => [set, set] as const),
  ...Object.entries(ALIASES).flatMap(([meaning, names]) => names.map((name) => [name, meaning] as const)),
])

export const isBuiltInSet = (name: string) => Object.hasOwn(SETS, name)

/** The current name of one of VS Code's tools or sets, whether or not Coppice has it. */
export function builtInName(written: string): string | undefined {
  // Claude narrows a tool in parentheses, as in Bash(git:*). Here the terminal rules do that.
  const name = written.replace(/\(.*\)$/s, '')
  if (Object.hasOwn(CLAUDE_NAMES, name)) return CLAUDE_NAMES[name]
  const [set = '', member] = name.split('/')
  if (!member || member === '*')
    return member && !isBuiltInSet(set) && !OLD_SETS.includes(set)
      ? undefined
      : MEANINGS.get(set.toLowerCase())
  // Members have moved from set to set.
  const moved = (isBuiltInSet(set) || OLD_SETS.includes(set)) && MEANINGS.get(member.toLowerCase())
  return moved ? (moved.includes('/') ? moved : `${moved}/${member}`) : undefined
}

const inSlashes = (written: string) =>
  written.replace(/^mcp__(.+?)(?:__(.+))?$/, (_all, server, tool) => `${server}/${tool ?? '*'}`)

/** Whether a name in an agent's file, a setting or a `#` mention means this tool. */
export function isNamedBy({ name, source, reference, isMcp }: NamedTool, written: string): boolean {
  if (written === '*' || written === name) return true
  const builtIn = builtInName(written)
  // Or the `search` of a read-only agent would take in any server's tool of that name.
  if (isMcp && builtIn) return false
  const wanted = builtIn ?? inSlashes(written)
  return [source, asWord(source)].some((set) =>
    [set, reference, `${set}/${reference}`, `${set}/*`].includes(wanted),
  )
}

/** Whether it could mean a tool of this server, whose tools are not known yet. */
export function mayName(server: string, written: string): boolean {
  const wanted = inSlashes(written)
  return (
    !builtInName(written) &&
    (!wanted.includes('/') ||
      wanted === server ||
      [server, asWord(server)].some((name) => wanted.startsWith(`${name}/`)))
  )
}

/** Puts the members of each tool set in its place. */
export function expandSets(names: string[], sets: NamedSet[]): string[] {
  return names.flatMap((name) => {
    const set = sets.find((one) => one.name === name || asWord(one.name) === name)
    return set
      ? expandSets(
          set.tools,
          sets.filter((other) => other !== set),
        )
      : name
  })
}

export const isListed = (tool: NamedTool, names: string[]) => names.some((name) => isNamedBy(tool, name))
