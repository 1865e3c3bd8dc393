/** Where a session's composer keeps its draft, and the preferences that hold its picks, until the next message. */
export const replyKeys = (id: string) => ({
  draft: `session.${id}`,
  agent: `agent.session.${id}`,
  model: `model.session.${id}`,
})
