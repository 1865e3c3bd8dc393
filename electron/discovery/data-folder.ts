import { join, resolve } from 'node:path'
import { platform } from '../host/base/platform/index.ts'

export const dataFolder = () => resolve(process.env.COPPICE_HOME || platform.dataFolder())

export const logFolder = (home: string) => join(home, 'logs')
