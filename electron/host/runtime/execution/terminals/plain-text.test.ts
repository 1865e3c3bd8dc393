import { expect, test } from 'vitest'
import { PlainText } from './plain-text.ts'

test.for([
  ['tabs and spaces', 'a\tb  \r\n\tc\r\r\n', 'a\tb  \n\tc\n'],
  [
    'colours, titles and links',
    '\x1b]0;title\x07\x1b[1;32mok\x1b[0m\r\x1b[0m\n\x1b]8;;http://a\x1b\\link\x1b]8;;\x1b\\',
    'ok\nlink',
  ],
  ['a progress bar', 'start\r\n10%\r50%\r100%\r\ndone', 'start\n100%\ndone'],
  ['a spinner', 'a\r\n\x1b[1G\x1b[0K|\x1b[1G\x1b[0K/\x1b[1G\x1b[0K', 'a\n'],
  ["pip's spinner", 'a\r\n\bBuilding ... -\b \b|\b \bdone\r\n', 'a\nBuilding ... done\n'],
  [
    'a redrawn summary',
    'kept\r\n1 run\r\n0 passed\r\n\x1b[K\x1b[1A\x1b[K\x1b[1A\x1b[K2 passed\r\n',
    'kept\n2 passed\n',
  ],
])('%s come out as the screen shows them, wherever the stream is cut', ([, output, shown]) => {
  for (let cut = 0; cut <= output.length; cut++) {
    const text = new PlainText()
    expect(text.add(output.slice(0, cut)) + text.add(output.slice(cut)) + text.flush(true)).toBe(shown)
  }
})
