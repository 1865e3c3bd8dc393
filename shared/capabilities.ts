// What each kind of target can do. Code asks for one of these, and never for a target's name.
import { ACTIONS, COPILOT_CLOUD } from './cloud.ts'
import { LOCAL } from './target.ts'

export interface Capabilities {
  /** What runs its turns. */
  harness: 'local' | 'acp' | 'cloud'
  /** Its model is the chat's own, from the user's providers. Otherwise the model is one of the target's options. */
  chatModel: boolean
  /** The models that it offers are those of the user's providers. */
  providerModels: boolean
  /** Each message can pick one of Coppice's agents, prompt files and skills. */
  agentPerMessage: boolean
  /** Where the agents that a session can be given are read. */
  agentFiles: 'coppice' | 'github'
  /** It takes a message while it works. */
  steering: boolean
  /** It can ask to run a command outside the sandbox. */
  leavesSandbox: boolean
  /** Coppice makes its requests to the model, so it can show them and say what fills the context. */
  requestsRecorded: boolean
  /** Its plan is a file in the session's memory. */
  planFile: boolean
  /** It works on another machine, so it takes no slot and no sandbox here, and goes on when Coppice quits. */
  remote: boolean
  /** A workflow runs it, on Autopilot, and its work exists only there until the run ends. */
  workflow: boolean
  /** It pushes to the session's pull request, and is given messages as comments there. */
  worksOnPullRequest: boolean
}

const AGENT_PROGRAM: Capabilities = {
  harness: 'acp',
  chatModel: false,
  providerModels: false,
  agentPerMessage: true,
  agentFiles: 'coppice',
  steering: false,
  leavesSandbox: false,
  requestsRecorded: false,
  planFile: false,
  remote: false,
  workflow: false,
  worksOnPullRequest: false,
}

const CLOUD: Capabilities = { ...AGENT_PROGRAM, harness: 'cloud', agentPerMessage: false, remote: true }

const builtIn = new Map<string, Capabilities>([
  [
    LOCAL,
    {
      ...AGENT_PROGRAM,
      harness: 'local',
      chatModel: true,
      providerModels: true,
      steering: true,
      leavesSandbox: true,
      requestsRecorded: true,
      planFile: true,
    },
  ],
  [COPILOT_CLOUD, { ...CLOUD, agentFiles: 'github', worksOnPullRequest: true }],
  [ACTIONS, { ...CLOUD, providerModels: true, workflow: true }],
])

export const capabilitiesOf = (target = LOCAL): Capabilities => builtIn.get(target) ?? AGENT_PROGRAM
