import { Command } from 'commander'
import { version } from '../discovery/installation.ts'
import { addRepository } from './commands/add-repository.ts'
import { approve, deny } from './commands/answer.ts'
import { archive, unarchive } from './commands/archive.ts'
import { attempts, keep } from './commands/attempts.ts'
import { audit } from './commands/audit.ts'
import { automate, automations } from './commands/automations.ts'
import { changes, diff } from './commands/changes.ts'
import { aside, chat } from './commands/chats.ts'
import { checkpoints } from './commands/checkpoints.ts'
import { checks, fix } from './commands/checks.ts'
import { clone } from './commands/clone.ts'
import { pack, workflow } from './commands/cloud.ts'
import { collisions } from './commands/collisions.ts'
import { completion } from './commands/completion.ts'
import { conversations } from './commands/conversations.ts'
import { cost } from './commands/cost.ts'
import { addPlugin, customizations, removePlugin } from './commands/customizations.ts'
import { accept, reject, undo } from './commands/decide.ts'
import { remove } from './commands/delete.ts'
import { disk } from './commands/disk.ts'
import { doctor } from './commands/doctor.ts'
import { explain } from './commands/explain.ts'
import { fork } from './commands/fork.ts'
import { allow, grants, revoke } from './commands/grants.ts'
import { handoff } from './commands/handoff.ts'
import { land } from './commands/land.ts'
import { list } from './commands/list.ts'
import { mcp } from './commands/mcp.ts'
import { apply, merge, update } from './commands/merge.ts'
import { open } from './commands/open.ts'
import { exportSession, pin, rename, search, unpin } from './commands/organize.ts'
import { permissions } from './commands/permissions.ts'
import { implement, plan } from './commands/plan.ts'
import { pr, prComments, prEdit, prMerge, prPull, prStatus, prThreads, seeThrough } from './commands/pr.ts'
import { recover } from './commands/recover.ts'
import { redo } from './commands/redo.ts'
import { remotes } from './commands/remotes.ts'
import { repair } from './commands/repair.ts'
import { restore } from './commands/restore.ts'
import { retry } from './commands/retry.ts'
import { run } from './commands/run.ts'
import { send } from './commands/send.ts'
import { serve } from './commands/serve.ts'
import { show } from './commands/show.ts'
import { shutdown } from './commands/shutdown.ts'
import { split } from './commands/split.ts'
import { stop } from './commands/stop.ts'
import { install, login, logout, targets } from './commands/targets.ts'
import { trust } from './commands/trust.ts'
import { putBack, tryOut } from './commands/try.ts'
import { unshare } from './commands/unshare.ts'
import { url } from './commands/url.ts'
import { overview } from './overview.ts'

export const program: Command = new Command('coppice')
  .description('Run coding agents in parallel, each in its own git worktree and sandbox.')
  .version(version)
  .argument('[dir]', 'open the window on this repository')
  .option('--json', 'print one JSON value, with progress on standard error')
  .option('--on <machine>', 'act on a machine that `coppice remotes` lists; a session is found without it')
  .hook('preAction', (_, command) => {
    if (program.opts().on && [program, serve, shutdown, repair, login, completion].includes(command))
      command.error('error: this acts only on the machine that it runs on, so it takes no --on.')
  })
  .configureHelp({ showGlobalOptions: true })
  .exitOverride()
  .action(open)

const groups = {
  Sessions: [
    run,
    send,
    chat,
    aside,
    split,
    addRepository,
    retry,
    approve,
    deny,
    stop,
    list,
    show,
    plan,
    implement,
    cost,
  ],
  'The board': [search, rename, pin, unpin, exportSession],
  'Review and checkpoints': [
    changes,
    diff,
    accept,
    reject,
    undo,
    checkpoints,
    restore,
    redo,
    fork,
    attempts,
    keep,
  ],
  Landing: [
    checks,
    fix,
    collisions,
    update,
    merge,
    apply,
    tryOut,
    putBack,
    land,
    pr,
    prStatus,
    prComments,
    prEdit,
    prThreads,
    seeThrough,
    prPull,
    prMerge,
  ],
  Worktrees: [clone, url, unshare, archive, unarchive, remove, recover, disk],
  Permissions: [trust, permissions, audit, explain, allow, grants, revoke],
  Targets: [targets, install, login, logout, handoff, conversations, workflow, pack],
  Customization: [customizations, mcp, addPlugin, removePlugin],
  'Unattended work': [automate, automations, remotes],
  'This machine': [doctor, repair, serve, shutdown, completion],
}
for (const command of Object.values(groups).flat()) program.addCommand(command.copyInheritedSettings(program))

const everyday = [run, list, send, approve, diff, accept, reject, pr, merge, doctor]
// After the commands have copied their settings, so that each keeps its ordinary help.
program.configureHelp({ formatHelp: (_, help) => overview(program, help, everyday, groups) })

// So that a mistyped command is named, whatever follows it.
program.allowExcessArguments()
explain.showHelpAfterError('Put the whole command in quotes.')
