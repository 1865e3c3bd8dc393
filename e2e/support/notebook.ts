const code = (source, outputs = []) => ({
  cell_type: 'code',
  execution_count: 1,
  id: `id${source.length}`,
  metadata: {},
  outputs,
  source,
})
const plot = {
  data: { 'image/png': 'iVBORw0K'.repeat(20_000), 'text/plain': ['<Figure>'] },
  metadata: {},
  output_type: 'display_data',
}

/** As Jupyter saves it, with a large picture in the first code cell's output. */
export const NOTEBOOK = `${JSON.stringify(
  {
    cells: [
      { cell_type: 'markdown', id: 'title', metadata: {}, source: ['# Größen'] },
      code(['import math\n', 'plot("sizes")'], [plot]),
      code(['print(1)'], [{ name: 'stdout', output_type: 'stream', text: ['1\n'] }]),
    ],
    metadata: { scale: 'ONE' },
    nbformat: 4,
    nbformat_minor: 5,
  },
  undefined,
  1,
).replace('"ONE"', '1.0')}\n`
