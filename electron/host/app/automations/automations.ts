import {
  type Automation,
  type AutomationInput,
  type AutomationRun,
  capCaution,
  type ListedAutomation,
} from '#shared/automation.ts'
import { capabilitiesOf } from '#shared/capabilities.ts'
import type { Problem } from '#shared/problem.ts'
import { CoppiceError, invalidInput } from '#shared/problem.ts'
import { isActive } from '#shared/task.ts'
import { maskedProblem } from '../../base/secrets/mask.ts'
import type { AutomationTable } from '../../base/store/automation-table.ts'
import { newId } from '../../base/store/ids.ts'
import { chooseLevel } from '../../sessions/approvals/permissions.ts'
import { queueMessage } from '../../sessions/turns/compose.ts'
import { requireTrust, resolveBase } from '../../workspace/worktrees/repositories.ts'
import { nextLabelledIssue, requireLabel } from './labelled-issues.ts'
import { endRun, type RunContext, startRun } from './runs.ts'
import { nextRuns } from './schedule.ts'

/** Timers stand still while the computer sleeps, so the clock is looked at this often. */
const TICK_MS = 1000
const LATE_MS = 2 * 60_000
/** A clock that goes back by more than this was wrong before. */
const LONGEST_SETBACK_MS = 24 * 3_600_000
const NEXT_SHOWN = 3
const RUNS_SHOWN = 50

/** Starts each automation's runs when they fall due, one at a time. All that it knows is in the table. */
export class Automations {
  readonly table: AutomationTable
  readonly #context: RunContext
  /** By automation: the start or the end of a run that is under way. */
  readonly #working = new Map<string, Promise<void>>()
  readonly #due = new Map<string, { key: string; at: number }>()
  /** By automation with a label: when its forge was last asked, and what went wrong. */
  readonly #asked = new Map<string, { at: number; problem?: Problem }>()
  readonly #startedAt = Date.now()
  #timer?: NodeJS.Timeout

  constructor(context: RunContext, table: AutomationTable) {
    this.#context = context
    this.table = table
  }

  /** Whether the host has to stay for them. */
  get busy(): boolean {
    return this.table.list().some(({ id, paused }) => !paused || this.#openRun(id))
  }

  start(): void {
    this.#timer = setInterval(() => this.#tick(), TICK_MS).unref()
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer)
    await Promise.allSettled(this.#working.values())
  }

  describe(idOrName: string): ListedAutomation {
    const automation = this.table.get(idOrName)
    const { id, schedule, through, paused } = automation
    const [now, due] = [Date.now(), this.#dueAt(automation)]
    const next =
      paused || !schedule
        ? []
        : [...(due <= now ? [due] : []), ...nextRuns(schedule, Math.max(now, through), NEXT_SHOWN)]
    return {
      ...automation,
      next: next.slice(0, NEXT_SHOWN),
      runs: this.table.runsOf(id, RUNS_SHOWN),
      caution: this.#cautionFor(automation),
      problem: schedule ? undefined : this.#asked.get(id)?.problem,
    }
  }

  #cautionFor({ capDollars, model, target }: Automation): string | undefined {
    const { settings, providers } = this.#context
    const used = model ?? settings.get('coppice.defaultModel')
    return capDollars && used && capabilitiesOf(target).chatModel
      ? capCaution(used, providers.factsOf(used))
      : undefined
  }

  /** Whatever would make every run fail is refused now, while somebody is there to see it. */
  async save(input: AutomationInput, id?: string): Promise<ListedAutomation> {
    const context = this.#context
    const repository = context.repositories.get(input.repositoryId)
    requireTrust(repository)
    queueMessage(context, input.task)
    if (!input.schedule === !input.label)
      throw invalidInput('An automation starts either on a schedule or from a label.')
    if (input.schedule) nextRuns(input.schedule, Date.now(), 1)
    else await requireLabel(context, input)
    chooseLevel(context.settings.layers(repository), input.permissions)
    await resolveBase(repository, input.base)
    const { target } = await context.sessionTargets.choose(repository, input)
    const { remote } = capabilitiesOf(target)
    if (remote && input.capDollars) throw invalidInput('A cloud target has no spending cap.')
    if (!remote) context.customizations.of(repository).agent(input.agent)
    const old = id ? this.table.get(id) : undefined
    if (
      this.table
        .list()
        .some((other) => other.id !== old?.id && other.name.toLowerCase() === input.name.toLowerCase())
    )
      throw invalidInput(`There is already an automation named “${input.name}”.`)
    const triggerOf = (one: AutomationInput) =>
      [one.schedule?.cron, one.schedule?.timeZone, one.label && one.label + one.repositoryId].join()
    const saved = {
      ...input,
      id: old?.id ?? newId(),
      paused: old?.paused ?? false,
      through: old && triggerOf(old) === triggerOf(input) ? old.through : Date.now(),
    }
    this.table.save(saved)
    return this.describe(saved.id)
  }

  /** The times that pass during a pause are not caught up. */
  setPaused(idOrName: string, paused: boolean): ListedAutomation {
    const automation = this.table.get(idOrName)
    if (automation.paused !== paused)
      this.table.save({ ...automation, paused, through: Math.max(automation.through, Date.now()) })
    return this.describe(automation.id)
  }

  /** Resolves to the run's session. */
  async runNow(idOrName: string): Promise<string> {
    const { id } = this.table.get(idOrName)
    this.#advance(this.table.get(id))
    await this.#working.get(id)
    if (!this.#isFree(id))
      throw new CoppiceError(
        'automation-running',
        'Its last run has not ended yet. Wait for it, or stop that session.',
      )
    const automation = this.table.get(id)
    if (automation.schedule) await this.#begin(automation, 'hand')
    else if (!(await this.#lookForIssue(automation)))
      throw new CoppiceError(
        'no-issue',
        `No new issue has been labelled “${automation.label}” by someone with write access.`,
      )
    const [{ sessionId, problem } = {}] = this.table.runsOf(id, 1)
    if (sessionId) return sessionId
    throw new CoppiceError(
      problem?.code ?? 'automation-not-found',
      problem?.message ?? 'It has been removed.',
      problem?.detail,
    )
  }

  #tick(): void {
    const now = Date.now()
    for (const automation of this.table.list()) {
      this.#advance(automation)
      if (automation.through - now > LONGEST_SETBACK_MS) this.table.save({ ...automation, through: now })
      if (!automation.schedule) this.#pollIfDue(automation)
      const due = this.#dueAt(automation)
      // However many times have passed, they come to one run.
      if (!automation.paused && due <= now && this.#isFree(automation.id))
        void this.#begin({ ...automation, through: now }, now - due > LATE_MS ? 'catch-up' : 'schedule')
    }
  }

  #pollIfDue(automation: Automation): void {
    const { id, paused } = automation
    const { at = 0, problem: before } = this.#asked.get(id) ?? {}
    const pollMs = this.#context.settings.get('coppice.pullRequests.pollSeconds') * 1000
    if (paused || Date.now() - at < pollMs || !this.#isFree(id)) return
    this.#asked.set(id, { at: Number.POSITIVE_INFINITY, problem: before })
    void this.#lookForIssue(automation)
      .then(() => undefined, maskedProblem)
      .then((problem) => {
        this.#asked.set(id, { at: Date.now(), problem })
        if (problem?.message !== before?.message) this.table.emit('changed')
      })
  }

  /** Whether a run has begun. */
  async #lookForIssue(automation: Automation): Promise<boolean> {
    const { id, through } = automation
    const hasHadRun = (issue: number) => this.table.runsOf(id, -1).some((run) => run.issue === issue)
    const issue = await nextLabelledIssue(this.#context, automation, hasHadRun)
    // It may have been paused, changed or run meanwhile.
    const now = this.table.get(id)
    if (!issue || now.through !== through || !this.#isFree(id) || hasHadRun(issue)) return false
    await this.#begin(now, 'issue', issue)
    return true
  }

  #dueAt({ id, schedule, through }: Automation): number {
    if (!schedule) return Number.POSITIVE_INFINITY
    const key = JSON.stringify([schedule, through])
    if (this.#due.get(id)?.key !== key)
      this.#due.set(id, { key, at: nextRuns(schedule, through, 1)[0] as number })
    return this.#due.get(id)?.at as number
  }

  #openRun(id: string): AutomationRun | undefined {
    return this.table.runsOf(id, 1).find(({ outcome }) => !outcome)
  }

  /** The last run, if it failed and its retry has now succeeded. With a message of the user's, the session is theirs. */
  #retriedRun(id: string): AutomationRun | undefined {
    const { log } = this.#context
    const [run] = this.table.runsOf(id, 1)
    const session = run?.outcome === 'failed' ? log.find(run.sessionId ?? '') : undefined
    const hasSucceeded =
      session?.status === 'review' && session.outcome === 'completed' && session.statusSince > this.#startedAt
    return hasSucceeded && log.eventsOfType(session.id, 'message.sent').length === 1 ? run : undefined
  }

  /** An earlier run that the user has set going again counts too. */
  #isFree(id: string): boolean {
    return (
      !this.#working.has(id) &&
      !this.#openRun(id) &&
      !this.#context.log.list().some((session) => session.automation?.id === id && isActive(session))
    )
  }

  async #begin(automation: Automation, cause: AutomationRun['cause'], issue?: number): Promise<void> {
    this.table.save(automation, {
      id: newId(),
      automationId: automation.id,
      startedAt: Date.now(),
      cause,
      issue,
    })
    this.#advance(automation)
    await this.#working.get(automation.id)
  }

  /** Takes the open run's next step, if it is ready for one. */
  #advance(automation: Automation): void {
    const run = this.#working.has(automation.id)
      ? undefined
      : (this.#openRun(automation.id) ?? this.#retriedRun(automation.id))
    if (!run) return
    const session = this.#context.log.find(run.sessionId ?? '')
    if (session && isActive(session)) return
    const step = run.sessionId
      ? endRun(this.#context, automation, session)
      : startRun(this.#context, automation, run)
    this.#working.set(
      automation.id,
      step
        .then((change) => this.table.changeRun(run.id, change))
        .finally(() => this.#working.delete(automation.id)),
    )
  }
}
