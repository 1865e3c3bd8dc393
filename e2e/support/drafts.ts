/** Every draft that the host has, by key. */
export async function storedDrafts(world) {
  const { client } = await world.api()
  const watch = await client.drafts.watch()
  const { value: versions } = await watch.next()
  await watch.return()
  const read = async (key) => [key, (await client.drafts.sync({ key, version: '' })).newer]
  return Object.fromEntries(await Promise.all(Object.keys(versions).map(read)))
}
