import { linux } from './linux.ts'
import { macos } from './macos.ts'
import { isWsl, wsl } from './wsl.ts'

/** The system that this runs on. Nothing else asks which it is. */
export const platform = process.platform === 'darwin' ? macos : isWsl ? wsl : linux
