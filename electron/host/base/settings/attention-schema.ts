import { z } from 'zod'

export const attentionShape = {
  'coppice.notifications': z
    .enum(['all', 'needs-you', 'off'])
    .default('all')
    .describe(
      'When the window tells you of a session: when it needs you or finishes, only when it needs you, or never.',
    ),
  'coppice.archiveMergedAfterDays': z
    .number()
    .min(0)
    .optional()
    .describe('Archives a merged session after this many days, unless it is pinned. Never, when left out.'),
  'coppice.keepAwake': z
    .boolean()
    .default(true)
    .describe('Keep the computer from sleeping while an agent works.'),
}
