import { z } from 'zod'
import { listed } from '#shared/words.ts'
import { prepareEdits } from './file-edits.ts'
import { filesOfPatch, parsePatch } from './patch.ts'
import { defineTool } from './tool.ts'

export const applyPatch = defineTool({
  name: 'apply_patch',
  source: 'edit',
  reference: 'editFiles',
  kind: 'edit',
  description: `Add, change, move and delete files with one patch. If any part fails, nothing is changed. Give three lines of context, and no line numbers:
*** Begin Patch
*** Update File: path
*** Move to: new path, if it moves
@@ a line above the change, if the context is not unique
 context
-old line
+new line
*** Add File: path
+line
*** Delete File: path
*** End Patch`,
  input: z.object({ input: z.string().min(1) }),
  subject: ({ input }) => listed(filesOfPatch(input)) || 'files',
  prepare: async ({ input }, context) => prepareEdits(parsePatch(input), context),
})
