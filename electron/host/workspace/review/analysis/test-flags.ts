import type { Flag } from '#shared/review.ts'
import type { EditedFile } from './edited-file.ts'

const TEST_FILE =
  /(^|\/)(tests?|specs?|__tests__|e2e|testing)\/|[._-](test|spec)s?\.\w+$|(^|\/)(test_[^/]*|tests?\.\w+)$|Tests?\.\w+$|\.rs$/
const NOT_CODE = /\.(md|rst|txt|snap|json|ya?ml|html)$/

export const isTestFile = (path: string) => TEST_FILE.test(path) && !NOT_CODE.test(path)

const TEST =
  /^\s*([xf]?(it|test)(\.\w+)*(\s*\(\s*['"`[]|\($|\s+['"])|(async )?def test|func (\(.*\) )?[Tt]est|#\[(\w+::)?test\b|@(Parameterized)?Test\b|\[(Fact|Theory|Test|TestMethod)\b|(public )?function test)/
const SKIP =
  /\b(it|test|describe|suite|context)(\.\w+)*\.(skip|skipIf|only|todo|fixme|failing|fails)\b|^\s*(x(it|test|describe)|f(it|describe))\b\s*[('"]|\bpytest\.(mark\.)?(skip|skipif|xfail)\b|@(unittest\.)?(skip(If|Unless)?|expectedFailure)\b|\.skipTest\(|\b[tb]\.Skip(f|Now)?\(|#\[ignore\b|@(Ignore|Disabled)\b|\bSkip\s*=\s*"|markTestSkipped/
const ASSERTION =
  /\bexpect(\.\w+)?\s*[({]|\b[aA]ssert\w*!?[ .(]|\bt\.(is|not|true|false|truthy|falsy|deepEqual|like|throws\w*|regex|equal|Error\w*|Fatal\w*)\(|\brequire\.[A-Z]|\bpytest\.(raises|warns)|\.should\b/
const LOOSE =
  /\.(toBeDefined|toBeTruthy)\(\)|expect\.anything\(|expect\(true\)|\bassert(True)?[ (]+(true|True)\b|\bor True\b|\bassert(Is)?NotN(ull|one)\b|\bis not None\s*$/
const COMMENT = /^\s*(\/\/|#(?!\[)|\/?\*)/

const matching = (pattern: RegExp, lines: string[]) =>
  lines.filter((line) => pattern.test(line) && !COMMENT.test(line))

/** How many more such lines there are than before. */
const gain = (pattern: RegExp, hunks: EditedFile['hunks']) =>
  hunks.reduce(
    (sum, one) => sum + matching(pattern, one.added).length - matching(pattern, one.removed).length,
    0,
  )

const CONDITIONAL = /skip(If|Unless)|\.Skip(f|Now)?\(/i

/** A new test that runs only where it can takes nothing away. */
const skips = (hunk: EditedFile['hunks'][number]) =>
  gain(SKIP, [hunk]) > 0 &&
  !(gain(TEST, [hunk]) > 0 && matching(SKIP, hunk.added).every((line) => CONDITIONAL.test(line)))

/** A line that `isAdded` anywhere has only moved. */
export function testFlags({ path, hunks }: EditedFile, isAdded: (line: string) => boolean): Flag[] {
  if (!isTestFile(path)) return []
  const flagged = (kind: Flag['kind'], holds: (hunk: EditedFile['hunks'][number]) => boolean) =>
    hunks.filter(holds).map(({ after }) => ({ kind, line: after.start }))
  const lost = (kind: Flag['kind'], pattern: RegExp) =>
    gain(pattern, hunks) < 0
      ? flagged(kind, (hunk) => gain(pattern, [hunk]) < 0 && !matching(pattern, hunk.removed).every(isAdded))
      : []
  const removed = lost('test-removed', TEST)
  // Rust's tests share a file with the code, whose own assertions are no tests.
  const isSource = path.endsWith('.rs') && !/tests?[/.]/.test(path)
  return [
    ...removed,
    ...(gain(SKIP, hunks) > 0 ? flagged('test-skipped', skips) : []),
    ...(removed[0] || isSource ? [] : lost('test-weakened', ASSERTION)),
    ...flagged(
      'test-weakened',
      (hunk) =>
        gain(LOOSE, [hunk]) > 0 &&
        gain(ASSERTION, [hunk]) <= 0 &&
        matching(ASSERTION, hunk.removed).length > 0,
    ),
  ]
}
