import { z } from 'zod'
import { limit } from './fields.ts'

const MB = 1024 * 1024

export const limitShape = {
  'coppice.limits.untrackedFileBytes': limit(50 * MB, 'Larger untracked files are left out of checkpoints.'),
  'coppice.limits.diffBytes': limit(5 * MB, 'Larger files are reviewed whole, with no text diff.'),
  'coppice.limits.diffLines': limit(50_000, 'Longer files are not shown as a text diff.'),
  'coppice.limits.diffHunks': limit(2000, 'Files with more hunks are not shown as a text diff.'),
  'coppice.limits.archiveBytes': limit(50 * MB, 'How much of the ignored files an archive keeps.'),
  'coppice.limits.toolResultBytes': limit(
    50 * 1024,
    'How much of a tool result the model is given. A command gets a third of it.',
  ),
  'coppice.limits.commandOutputBytes': limit(100 * MB, "How much of a command's output is kept."),
  'coppice.limits.messageBytes': limit(MB, 'The longest message.'),
  'coppice.limits.imageBytes': limit(10 * MB, 'The images of one message, together.'),
  'coppice.limits.modelSilenceSeconds': limit(
    300,
    'How long a model may write nothing before its reply is ended.',
  ),
  'coppice.limits.agentSilenceSeconds': limit(
    600,
    'How long an agent program may say nothing before it counts as hung. Six times that while it runs a tool.',
  ),
  'coppice.limits.workingSessions': limit(20, 'Sessions that work at once. The rest queue.'),
  'coppice.limits.foregroundCommands': z
    .int()
    .min(1)
    .optional()
    .describe('Commands that run at once. The rest queue. By default twice the cores, and at least 4.'),
  'coppice.limits.spareMemoryBytes': z
    .int()
    .min(0)
    .optional()
    .describe(
      'Memory to leave for other programs. With less, sessions queue, and with under half of it a runaway command is ended. By default a tenth of the memory, and at most 2 GB.',
    ),
  'coppice.limits.stepsPerTurn': limit(200, 'Steps in one turn before the agent asks to continue.'),
  'coppice.limits.repeatedFailures': limit(3, 'How often the same call may fail before the session pauses.'),
  'coppice.limits.memoryFileBytes': limit(MB, 'The largest memory file.'),
  'coppice.limits.customizationBytes': limit(MB, 'The largest customization file.'),
  'coppice.limits.mcpStartSeconds': limit(30, 'How long an MCP server may take to start.'),
  'coppice.limits.mcpSilenceSeconds': limit(
    300,
    'How long an MCP call may go without an answer or progress.',
  ),
  'coppice.limits.autopilotReminders': limit(5, 'How often in one turn Autopilot tells an agent to go on.'),
  'coppice.limits.modelRetries': limit(3, 'How often Bypass Approvals and Autopilot retry a failed reply.'),
  'coppice.limits.offlineMinutes': limit(
    60,
    'How long a Local session waits for a provider that it has lost.',
  ),
  'coppice.limits.cloudResultBytes': limit(
    200 * MB,
    'The most that is brought back from a run on GitHub Actions.',
  ),
  'coppice.limits.fetchBytes': limit(10 * MB, 'The largest page that is fetched.'),
}
