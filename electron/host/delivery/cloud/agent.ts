import type { CloudJob } from '#shared/cloud.ts'
import type { CoppiceError } from '#shared/problem.ts'
import type { Errand } from './cloud-turn.ts'

export interface CloudAgent {
  send(errand: Errand, prompt: (withPast: boolean) => string): Promise<Omit<CloudJob, 'upTo'>>
  /** Brings in what there is so far. Undefined while the job goes on. */
  look(errand: Errand, job: CloudJob): Promise<{ failure?: CoppiceError } | undefined>
  /** Brings in what was done with no job of Coppice's. */
  catchUp?(errand: Errand): Promise<void>
  stop(errand: Errand, job: CloudJob): Promise<void>
}
