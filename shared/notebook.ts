// Jupyter notebooks, in format 4.
import { z } from 'zod'

export const isNotebook = (path: string) => /\.ipynb$/i.test(path)

const lines = z.union([z.string(), z.array(z.string())]).transform((text) => [text].flat().join(''))

const output = z.object({
  text: lines.optional(),
  ename: z.string().optional(),
  evalue: z.string().optional(),
  data: z.record(z.string(), lines.catch('')).default({}),
})

export const notebookShape = z.object({
  nbformat_minor: z.number().default(0),
  cells: z.array(z.object({ cell_type: z.string(), source: lines, outputs: z.array(output).default([]) })),
})

/** Its text, and only the names of its pictures and other rich forms. */
export function describeOutput({ text, ename, evalue, data }: z.infer<typeof output>): string {
  const rich = Object.keys(data).filter((type) => type !== 'text/plain')
  const plain = text ?? (ename ? `${ename}: ${evalue}` : data['text/plain'])
  return [plain?.trimEnd(), rich[0] && `[${rich.join(', ')}]`].filter(Boolean).join('\n')
}
