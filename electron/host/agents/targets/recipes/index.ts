import type { Recipe } from '../recipe.ts'
import { claude } from './claude.ts'
import { codex } from './codex.ts'
import { copilot } from './copilot.ts'
import { gemini } from './gemini.ts'
import { opencode } from './opencode.ts'

export const recipes = new Map<string, Recipe>(Object.entries({ claude, codex, copilot, gemini, opencode }))
