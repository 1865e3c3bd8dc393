import type { CloudJob } from '#shared/cloud.ts'
import type { CoppiceError } from '#shared/problem.ts'
import type { CloudTurn } from './cloud-turn.ts'

export interface CloudAgent {
  send(cloudTurn: CloudTurn, prompt: (withPast: boolean) => string): Promise<Omit<CloudJob, 'upTo'>>
  /** Brings in what there is so far. Undefined while the job goes on. */
  look(cloudTurn: CloudTurn, job: CloudJob): Promise<{ failure?: CoppiceError } | undefined>
  /** Brings in what was done with no job of Coppice's. */
  catchUp?(cloudTurn: CloudTurn): Promise<void>
  stop(cloudTurn: CloudTurn, job: CloudJob): Promise<void>
}
