// Packs a Llama-architecture model with BF16 safetensors and SmolLM's tokenizer as GGUF, for llama.cpp.
// The format: https://github.com/ggml-org/ggml/blob/master/docs/gguf.md
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

const ALIGNMENT = 32
const [F32, BF16] = [0, 30]
const [NORMAL_TOKEN, CONTROL_TOKEN] = [1, 3]

const bytesOf = (typed) => Buffer.from(typed.buffer)
const u32 = (value) => bytesOf(Uint32Array.of(value))
const u64 = (value) => bytesOf(BigUint64Array.of(BigInt(value)))
const string = (text) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)])
const padded = (bytes) => Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT)

// Each value starts with the number of its type.
const value = {
  count: (number) => [u32(4), u32(number)],
  real: (number) => [u32(6), bytesOf(Float32Array.of(number))],
  text: (text) => [u32(8), string(text)],
  texts: (texts) => [u32(9), u32(8), u64(texts.length), Buffer.concat(texts.map(string))],
  integers: (numbers) => [u32(9), u32(5), u64(numbers.length), bytesOf(Int32Array.from(numbers))],
}

const renames = [
  ['model.embed_tokens', 'token_embd'],
  ['model.norm', 'output_norm'],
  ['model.layers', 'blk'],
  ['input_layernorm', 'attn_norm'],
  ['post_attention_layernorm', 'ffn_norm'],
  ['self_attn.o_proj', 'attn_output'],
  [/self_attn\.(\w)_proj/, 'attn_$1'],
  [/mlp\.(\w+)_proj/, 'ffn_$1'],
]

/** Transformers keeps the two halves of each head's rotary pairs apart; llama.cpp wants them side by side. */
function interleaveRows(data, [rows, columns], heads) {
  const perHead = rows / heads
  const row = (index) => data.subarray(index * columns * 2, (index + 1) * columns * 2)
  return Buffer.concat(
    Array.from({ length: rows }, (_, index) => {
      const within = index % perHead
      return row(index - within + (within >> 1) + ((within % 2) * perHead) / 2)
    }),
  )
}

function readTensors(folder, config) {
  const file = readFileSync(join(folder, 'model.safetensors'))
  const start = 8 + Number(file.readBigUInt64LE())
  const { __metadata__, ...header } = JSON.parse(file.subarray(8, start))
  const heads = { q: config.num_attention_heads, k: config.num_key_value_heads }
  return Object.entries(header).map(
    ([
      original,
      {
        shape,
        data_offsets: [from, to],
      },
    ]) => {
      const name = renames.reduce((renamed, [old, next]) => renamed.replace(old, next), original)
      const data = file.subarray(start + from, start + to)
      if (shape.length === 1) {
        return {
          name,
          shape,
          type: F32,
          data: bytesOf(
            Uint32Array.from({ length: shape[0] }, (_, index) => data.readUInt16LE(index * 2) << 16),
          ),
        }
      }
      const rotaryHeads = heads[/attn_([qk])\./.exec(name)?.[1]]
      return { name, shape, type: BF16, data: rotaryHeads ? interleaveRows(data, shape, rotaryHeads) : data }
    },
  )
}

export function convertToGguf(folder, target) {
  const json = (name) => JSON.parse(readFileSync(join(folder, name), 'utf8'))
  const [config, tokenizer] = [json('config.json'), json('tokenizer.json')]
  const tokens = Object.entries(tokenizer.model.vocab).sort((a, b) => a[1] - b[1])
  const control = new Set(tokenizer.added_tokens.map(({ id }) => id))
  const metadata = Object.entries({
    'general.architecture': value.text('llama'),
    'llama.block_count': value.count(config.num_hidden_layers),
    'llama.context_length': value.count(config.max_position_embeddings),
    'llama.embedding_length': value.count(config.hidden_size),
    'llama.feed_forward_length': value.count(config.intermediate_size),
    'llama.attention.head_count': value.count(config.num_attention_heads),
    'llama.attention.head_count_kv': value.count(config.num_key_value_heads),
    'llama.attention.layer_norm_rms_epsilon': value.real(config.rms_norm_eps),
    'llama.rope.freq_base': value.real(config.rope_theta),
    'tokenizer.ggml.model': value.text('gpt2'),
    'tokenizer.ggml.pre': value.text('smollm'),
    'tokenizer.ggml.tokens': value.texts(tokens.map(([text]) => text)),
    'tokenizer.ggml.token_type': value.integers(
      tokens.map(([, id]) => (control.has(id) ? CONTROL_TOKEN : NORMAL_TOKEN)),
    ),
    'tokenizer.ggml.merges': value.texts(tokenizer.model.merges.map((merge) => [merge].flat().join(' '))),
    'tokenizer.ggml.bos_token_id': value.count(config.bos_token_id),
    'tokenizer.ggml.eos_token_id': value.count(config.eos_token_id),
  })
  const tensors = readTensors(folder, config).map((tensor) => ({ ...tensor, data: padded(tensor.data) }))
  const head = [
    Buffer.from('GGUF'),
    u32(3),
    u64(tensors.length),
    u64(metadata.length),
    ...metadata.flatMap(([key, parts]) => [string(key), ...parts]),
  ]
  let offset = 0
  for (const { name, shape, type, data } of tensors) {
    head.push(string(name), u32(shape.length), ...shape.toReversed().map(u64), u32(type), u64(offset))
    offset += data.length
  }
  writeFileSync(target, Buffer.concat([padded(Buffer.concat(head)), ...tensors.map(({ data }) => data)]))
}
