// In a user namespace of its own, a command could undo the sandbox's mounts. Bubblewrap 0.8 can forbid them.
// For an older one, this seccomp filter does.

const CALLS = {
  x64: { architecture: 0xc000003e, clone: 56, unshare: 272 },
  arm64: { architecture: 0xc00000b7, clone: 220, unshare: 97 },
}

const [CLONE3, X32_CALLS, CLONE_NEWUSER] = [435, 0x40000000, 0x10000000]
const [LOAD, IF_EQUAL, IF_AT_LEAST, IF_ANY_BIT, RETURN] = [0x20, 0x15, 0x35, 0x45, 0x06]
const [ALLOW, EPERM, ENOSYS] = [0x7fff0000, 0x50001, 0x50026]
const [CALL, ARCHITECTURE, FIRST_ARGUMENT] = [0, 4, 16]

export function filterAgainstUserNamespaces(): Buffer {
  const calls = CALLS[process.arch as keyof typeof CALLS]
  if (!calls) throw new Error('On this processor the sandbox needs bubblewrap 0.8 or newer.')
  // Each is an operation, its operand, and how many to skip when the test holds and when it does not.
  const program: [number, number, number?, number?][] = [
    [LOAD, ARCHITECTURE],
    [IF_EQUAL, calls.architecture, 0, 9],
    [LOAD, CALL],
    [IF_AT_LEAST, X32_CALLS, 7, 0],
    // Its flags cannot be read from here. Told that it is missing, the C library uses clone.
    [IF_EQUAL, CLONE3, 6, 0],
    [IF_EQUAL, calls.clone, 1, 0],
    [IF_EQUAL, calls.unshare, 0, 2],
    [LOAD, FIRST_ARGUMENT],
    [IF_ANY_BIT, CLONE_NEWUSER, 1, 0],
    [RETURN, ALLOW],
    [RETURN, EPERM],
    [RETURN, ENOSYS],
  ]
  const bytes = Buffer.alloc(program.length * 8)
  for (const [index, [operation, operand, ifTrue = 0, ifFalse = 0]] of program.entries()) {
    bytes.writeUInt16LE(operation, index * 8)
    bytes.set([ifTrue, ifFalse], index * 8 + 2)
    bytes.writeUInt32LE(operand, index * 8 + 4)
  }
  return bytes
}
