import type { MergeMethod } from '#shared/landing.ts'
import { methodWords } from '#shared/landing-wording.ts'
import { Segmented } from '../../ui/segmented.tsx'

interface MethodChoiceProps {
  methods: readonly MergeMethod[]
  value: MergeMethod
  onChange(method: MergeMethod): void
}

export function MethodChoice({ methods, ...rest }: MethodChoiceProps) {
  const options = Object.fromEntries(methods.map((one) => [one, methodWords[one]])) as typeof methodWords
  return <Segmented label="Method" options={options} {...rest} />
}
