export const isEmulated = process.env.COPPICE_TEST_SYSTEM === 'macos'

/** Whether the product under test takes itself to be on macOS. */
export const onMac = isEmulated || process.platform === 'darwin'

/** The setting that lists this system's paths. */
export const FILE_SYSTEM = `chat.agent.sandbox.fileSystem.${onMac ? 'mac' : 'linux'}`

/** What a command says of a file that the sandbox hides. */
export const HIDDEN = onMac ? 'Operation not permitted' : 'No such file or directory'
