// A program. It starts git for the host, and ends when the host has gone and its last git has finished.
import { createBirpc } from 'birpc'
import { spawnGit } from './spawn.ts'

createBirpc(
  { spawnGit },
  {
    // With no callback, this would throw once the host has been killed.
    post: (message) => void process.send?.(message, () => {}),
    on: (receive) => void process.on('message', receive),
  },
)
process.send?.({ ready: true }, () => {})
