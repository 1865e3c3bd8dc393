export const isEmulated = process.env.COPPICE_TEST_SYSTEM === 'macos'

/** Whether the product under test takes itself to be on macOS. */
export const onMac = isEmulated || process.platform === 'darwin'

/** The setting that lists this system's paths. */
export const FILE_SYSTEM = `chat.agent.sandbox.fileSystem.${onMac ? 'mac' : 'linux'}`

/** What a command says of a file that it may not change. */
export const READ_ONLY = onMac ? 'Operation not permitted' : 'Read-only file system'
