import { expect, test } from 'vitest'
import { moveTask, tasksIn } from './split.ts'

test.for([
  ['- One\n- [ ] Two\n  - detail\n', ['One', 'Two\n  - detail']],
  ['\uFEFF1. One\r\n2) Two\r\n', ['One', 'Two']],
  ['  * One\n  * Two', ['One', 'Two']],
  [
    '# Plan\n\nWhy.\n\n1. One\n   ```\n2. code\n   ```\n2. Two\n\nNotes:\n- a\n- b\n',
    ['One\n   ```\n2. code\n   ```', 'Two'],
  ],
  ['## One\nText\n## Two', ['One\nText', 'Two']],
  ['One\n\nTwo\n', ['One', 'Two']],
])('the tasks in %j', ([text, tasks]) => expect(tasksIn(text)).toEqual(tasks))

test('moving or removing a task keeps each after an earlier one', () => {
  const chain = [{ task: 'a' }, { task: 'b', after: 1 }, { task: 'c', after: 2 }]
  expect(moveTask(chain, 1)).toEqual([{ task: 'a' }, { task: 'c', after: 1 }])
  expect(moveTask(chain, 2, 1)).toEqual([{ task: 'a' }, { task: 'c', after: 1 }, { task: 'b', after: 1 }])
  expect(moveTask(chain, 1, 0)).toEqual([{ task: 'b' }, { task: 'a' }, { task: 'c', after: 1 }])
})
