import {
  addAgent,
  installAgent,
  removeAgent,
  signInToAgent,
  signOutOfAgent,
} from '../doctor/agent-programs.ts'
import { api } from './implementer.ts'

export const targets = {
  add: api.targets.add.handler(({ context, input }) => addAgent(context, input.target, input.commandLine)),
  remove: api.targets.remove.handler(({ context, input }) => removeAgent(context, input.target)),
  install: api.targets.install.handler(({ context, input }) => installAgent(context, input.target)),
  signIn: api.targets.signIn.handler(({ context, input }) => signInToAgent(context, input.target)),
  signOut: api.targets.signOut.handler(({ context, input }) => signOutOfAgent(context, input.target)),
  refresh: api.targets.refresh.handler(({ context }) => void context.targets.emit('changed')),
  offer: api.targets.offer.handler(({ context, input }) => context.sessionTargets.offerOf(input)),
  choose: api.targets.choose.handler(({ context, input }) =>
    context.sessionTargets.chooseOption(input.id, input.option, input.value, input.chat),
  ),
  handOff: api.targets.handOff.handler(({ context, input }) => context.sessionTargets.handOff(input)),
  conversations: api.targets.conversations.handler(({ context, input }) =>
    context.sessionTargets.pastConversations(input.target, input.repositoryId),
  ),
}
