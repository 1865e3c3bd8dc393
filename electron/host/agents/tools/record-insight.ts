import { insightInput, RECORD_INSIGHT, recordInsight } from '../../extensions/memory/insights.ts'
import { defineTool } from './tool.ts'

export const recordInsightTool = defineTool({
  name: 'record_insight',
  source: 'coppice',
  reference: 'recordInsight',
  kind: 'insight',
  hint: 'a fact about the code for later sessions',
  description: RECORD_INSIGHT,
  input: insightInput,
  subject: ({ fact }) => fact,
  async prepare(input, { insights, session, rules }) {
    return {
      effect: { kind: 'none' },
      async run() {
        await recordInsight(insights, session.workspace.repositoryId, rules(), input)
        return { ok: true, output: 'Recorded.' }
      },
    }
  },
})
