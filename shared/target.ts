// `Containment`, `AgentOffer`, `Plan` and `PastMessage` are stored in users' databases.
export const LOCAL = 'local'

/** An agent program that speaks the Agent Client Protocol. */
export interface Target {
  id: string
  name: string
  /** Undefined while it is not installed. */
  program?: string
  /** The npm package that Coppice can install for it. */
  package?: string
  /** The program is Coppice's own copy of that package. */
  managed: boolean
  /** A shell line that signs the user in. */
  loginCommand?: string
  /** It has a login in Coppice, its key in a variable, or for certain neither. Undefined where only a start would tell. */
  login?: 'signed-in' | 'key' | 'missing'
}

export const loginWords = { 'signed-in': 'Signed in', key: 'Uses your key', missing: 'Not signed in' }

export const isReady = ({ login }: Target) => login === 'signed-in' || login === 'key'

/** What holds an agent program in: Coppice's sandbox, the Dev Container, a sandbox of its own, or nothing. */
export type Containment = 'sandbox' | 'container' | 'own' | 'none'

export const isConfined = (containment: Containment): containment is 'sandbox' | 'container' =>
  containment === 'sandbox' || containment === 'container'

/** What the sandbox opens for an agent program while it runs. */
export interface AgentReach {
  /** It cannot change the session's files, as under Ask and Plan. */
  readOnly?: boolean
  /** It would lose its conversation if it were ended. */
  cannotResume?: boolean
  home: string
  readable: string[]
  writable: string[]
  hosts: string[]
  /** Those of the hosts that are on this machine. */
  ports: number[]
}

export interface AgentChoice {
  value: string
  name: string
  description?: string
  /** In this mode the agent acts without asking. */
  unasking?: true
}

/** One of an agent's own pickers. The ids `model` and `mode` mean the same for every agent. */
export interface AgentOption {
  id: string
  name: string
  value: string
  choices: AgentChoice[]
}

export interface AgentCommand {
  name: string
  description: string
  hint?: string
}

export interface AgentOffer {
  options: AgentOption[]
  commands: AgentCommand[]
}

export interface Plan {
  steps: { text: string; status: 'pending' | 'in_progress' | 'completed' }[]
  /** Markdown. */
  text?: string
}

export interface PastConversation {
  id: string
  title: string
  updatedAt?: number
}

export interface PastMessage {
  role: 'user' | 'agent' | 'tool'
  text: string
}

export const imageTypes = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'] as const

export interface Image {
  mimeType: (typeof imageTypes)[number]
  /** In base64. */
  data: string
}

/** Whether this value of an agent's option keeps it from changing files. */
export const isPlanMode = (option: string, value: string) =>
  option.endsWith('mode') && /(^|#)plan$/.test(value)
