import { type } from '@orpc/contract'
import { z } from 'zod'
import type { AgentOffer, PastConversation } from '../target.ts'
import type { TerminalInfo } from '../terminal.ts'
import { ofChat } from './common.ts'
import { byRepository, bySession, bySessionOrRepository, onPicked, session } from './routes.ts'

export const targetId = z
  .string()
  .regex(/^\w[\w.-]*$/, 'A name has only letters, digits, dots, dashes and underscores.')

const ofTarget = z.object({ target: z.string() })

const handoff = ofChat.extend({
  target: z.string(),
  /** `PROVIDER/ID` for Local, and otherwise one of the agent's own. */
  model: z.string().optional(),
  /** Without one, only a turn that was unfinished goes on. */
  text: z.string().optional(),
})

export type Handoff = z.infer<typeof handoff>

export const targets = {
  /** Adds an agent by the command line that makes it speak the Agent Client Protocol. */
  add: onPicked.input(z.object({ target: targetId, commandLine: z.string() })).output(type<void>()),
  /** Removes an added agent, or Coppice's own copy of a known one. */
  remove: onPicked.input(ofTarget).output(type<void>()),
  /** These two run in one of `HOST_TERMINALS`. */
  install: onPicked.input(ofTarget).output(type<TerminalInfo>()),
  signIn: onPicked.input(ofTarget).output(type<TerminalInfo>()),
  signOut: onPicked.input(ofTarget).output(type<void>()),
  /** Looks at the programs and their logins again, after a sign-in outside the host. */
  refresh: onPicked.output(type<void>()),
  /** The agent's models, modes and commands: in session `id`, or else as it offers them to a new one. A cloud target's agents are the repository's. */
  offer: bySessionOrRepository
    .input(ofTarget.extend({ id: z.string().optional(), repositoryId: z.string().optional() }))
    .output(type<AgentOffer>()),
  choose: bySession.input(ofChat.extend({ option: z.string(), value: z.string() })).output(session),
  handOff: bySession.input(handoff).output(session),
  /** Those that were held in the repository's checkout, newest first. */
  conversations: byRepository
    .input(ofTarget.extend({ repositoryId: z.string() }))
    .output(type<PastConversation[]>()),
}
