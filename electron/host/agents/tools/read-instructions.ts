import { z } from 'zod'
import { instructionsWithFiles } from '../../extensions/customizations/bodies.ts'
import { shortPath } from '../../extensions/customizations/locations.ts'
import { defineTool, ToolError } from './tool.ts'

export const readInstructions = defineTool({
  name: 'read_instructions',
  source: 'coppice',
  reference: 'readInstructions',
  kind: 'skill',
  description: 'Read one of the instructions files that you were told of.',
  input: z.object({ file: z.string().min(1) }),
  subject: ({ file }) => file,
  async prepare({ file }, { catalog, rules, tools }) {
    const item = catalog.all('instructions').find((one) => !one.standing && shortPath(one) === file)
    if (!item)
      throw new ToolError('That is not one of the instructions files. Give its name as it was listed.')
    return {
      effect: { kind: 'none' },
      run: async () => ({
        ok: true,
        output: '',
        guidance: await instructionsWithFiles(item, { catalog, rules: rules(), tools }),
      }),
    }
  },
})
