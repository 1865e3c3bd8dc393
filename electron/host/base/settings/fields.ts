import { z } from 'zod'

export const flag = (value: boolean, description: string) => z.boolean().default(value).describe(description)

export const limit = (value: number, description: string) =>
  z.int().min(1).default(value).describe(description)
