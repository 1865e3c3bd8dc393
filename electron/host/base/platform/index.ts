import { linux } from './linux.ts'
import { macos } from './macos.ts'
import type { Platform } from './platform.ts'
import { windows } from './windows.ts'

const platforms: Partial<Record<NodeJS.Platform, Platform>> = { linux, darwin: macos }

/** The system that this runs on. Nothing else asks which it is. */
export const platform = platforms[process.platform] ?? windows
