import { chooseOption, handOff, offerOf, pastConversations } from '../../sessions/lifecycle/targets.ts'
import { addAgent, installAgent, removeAgent, signInToAgent } from '../doctor/agent-programs.ts'
import { api } from './implementer.ts'

export const targets = {
  add: api.targets.add.handler(({ context, input }) => addAgent(context, input.target, input.commandLine)),
  remove: api.targets.remove.handler(({ context, input }) => removeAgent(context, input.target)),
  install: api.targets.install.handler(({ context, input }) => installAgent(context, input.target)),
  signIn: api.targets.signIn.handler(({ context, input }) => signInToAgent(context, input.target)),
  offer: api.targets.offer.handler(({ context, input }) => offerOf(context, input)),
  choose: api.targets.choose.handler(({ context, input }) =>
    chooseOption(context, input.id, input.option, input.value),
  ),
  handOff: api.targets.handOff.handler(({ context, input }) => handOff(context, input)),
  conversations: api.targets.conversations.handler(({ context, input }) =>
    pastConversations(context, input.target, input.repositoryId),
  ),
}
