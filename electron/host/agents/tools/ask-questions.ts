import { z } from 'zod'
import { defineTool } from './tool.ts'

const question = z.object({
  question: z.string().min(1),
  options: z
    .array(z.object({ label: z.string().min(1) }))
    .max(8)
    .optional()
    .describe('Likely answers. The user may give another.'),
})

export const askQuestions = defineTool({
  name: 'vscode_askQuestions',
  source: 'vscode',
  reference: 'askQuestions',
  kind: 'question',
  description:
    'Ask the user what you cannot find out yourself and cannot go on without, and wait for the answers.',
  input: z.object({ questions: z.array(question).min(1).max(4) }),
  subject: ({ questions }) => questions.map(({ question }) => question).join(' '),
  async prepare({ questions }, { askUser }) {
    return {
      effect: { kind: 'none' },
      async run() {
        const answers = []
        for (const { question, options = [] } of questions) {
          const labels = options.map(({ label }) => label)
          answers.push(`${question}\n${await askUser(question, labels)}`)
        }
        return { ok: true, output: answers.join('\n\n') }
      },
    }
  },
})
