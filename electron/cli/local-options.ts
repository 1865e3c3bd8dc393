import { Option } from 'commander'
import { efforts } from '#shared/local-agent.ts'

export const agentOption = () => new Option('--agent <name>', "the Local target's agent: Agent, Ask or Plan")

export const effortOption = () =>
  new Option('--effort <level>', "the Local target's reasoning effort").choices(efforts)
