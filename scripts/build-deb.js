// `node scripts/build-deb.js [FOLDER]` makes a .deb beside the unpacked app that `npm run package` left in FOLDER.
import { execFileSync } from 'node:child_process'
import {
  chmodSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { PROFILE_FILE, profileFor } from '../electron/host/base/platform/apparmor.ts'
import { root } from './checkout.js'

const APP = '/opt/coppice'
const DEPENDS = [
  ...['git (>= 1:2.38)', 'bubblewrap', 'socat', 'libnss3', 'libgbm1'],
  ...['libgtk-3-0t64 | libgtk-3-0', 'libasound2t64 | libasound2'],
]

const release = resolve(process.argv[2] ?? join(root, 'release'))
const { version, description, author } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))
const [unpacked, architecture] =
  process.arch === 'x64' ? ['linux-unpacked', 'amd64'] : [`linux-${process.arch}-unpacked`, process.arch]

const files = {
  '/DEBIAN/control': `Package: coppice
Version: ${version}
Architecture: ${architecture}
Maintainer: ${author}
Section: devel
Priority: optional
Depends: ${DEPENDS.join(', ')}
Recommends: libnotify-bin, xdg-utils
Description: ${description}
`,
  // An older AppArmor cannot read the profile, and restricts nothing that needs it.
  '/DEBIAN/postinst': `#!/bin/sh
set -e
[ "$1" = configure ] && [ -e /etc/apparmor.d/abi/4.0 ] || exit 0
cp ${APP}/apparmor-profile ${PROFILE_FILE}
if aa-enabled --quiet 2> /dev/null; then
  apparmor_parser --replace ${PROFILE_FILE} || echo "The AppArmor profile takes effect at the next boot." >&2
fi
`,
  '/DEBIAN/postrm': `#!/bin/sh
set -e
case $1 in remove | purge) ;; *) exit 0 ;; esac
[ ! -e ${PROFILE_FILE} ] || apparmor_parser --remove ${PROFILE_FILE} 2> /dev/null || true
rm -f ${PROFILE_FILE}
`,
  [`${APP}/apparmor-profile`]: profileFor([`${APP}/coppice-window`]),
  '/usr/share/applications/coppice.desktop': `[Desktop Entry]
Type=Application
Name=Coppice
Comment=${description}
Exec=/usr/bin/coppice %f
Icon=coppice
Categories=Development;
StartupWMClass=Coppice
`,
}

process.umask(0o022)
const tree = mkdtempSync(join(release, 'deb-'))
function placed(path) {
  mkdirSync(dirname(tree + path), { recursive: true })
  return tree + path
}

try {
  cpSync(join(release, unpacked), placed(APP), { recursive: true, verbatimSymlinks: true })
  cpSync(join(root, 'assets/icon.svg'), placed('/usr/share/icons/hicolor/scalable/apps/coppice.svg'))
  cpSync(join(root, 'LICENSE'), placed('/usr/share/doc/coppice/copyright'))
  symlinkSync(`${APP}/coppice`, placed('/usr/bin/coppice'))
  for (const [path, text] of Object.entries(files))
    writeFileSync(placed(path), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 })
  execFileSync('chmod', ['-R', 'a+rX,go-w', tree])
  // Chromium falls back on this where there are no user namespaces at all.
  chmodSync(`${tree}${APP}/chrome-sandbox`, 0o4755)
  const deb = join(release, `coppice_${version}_${architecture}.deb`)
  execFileSync('dpkg-deb', ['--root-owner-group', '-Zgzip', '-z3', '--build', tree, deb])
  console.log(deb)
} finally {
  rmSync(tree, { recursive: true })
}
