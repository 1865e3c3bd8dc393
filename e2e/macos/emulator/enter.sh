#!/bin/bash
# `enter.sh SCRATCH CHECKOUT COMMAND...` runs a command in a root that is laid out as a Mac's, with stand-ins for the
# programs that differ. Start it in mount, network and process namespaces of its own.
set -euo pipefail
scratch=$1 checkout=$2 here=${0%/*} root=$1/root
shift 2

show() { mkdir -p "$root$2" && mount --rbind "$1" "$root$2"; }

ip link set lo up
echo 49152 65535 > /proc/sys/net/ipv4/ip_local_port_range
mkdir -p "$root" "$scratch"/{usr/bin,usr/libexec,disk}
touch "$scratch/usr/libexec/trustd"
mount -t tmpfs root "$root"
cd "$root"
mkdir -p usr proc Users Library Applications Volumes System/{Library,Volumes/Preboot}
mkdir -p private/var/{db/{timezone,diagnostics},select,run,log/sandbox}
for name in etc tmp var; do ln -s "private/$name" "$name"; done
for name in bin sbin lib lib64; do ln -s "usr/$name" "$name"; done
for name in tmp var/tmp var/folders/ab/T; do mkdir -p "$scratch/$name" && show "$scratch/$name" "/private/$name"; done
ln -s /bin/bash private/var/select/sh

cp -r "$here/bin/." "$scratch/usr/bin"
mkdir "$scratch/usr/bin/gnu"
for program in "$here"/bin/*; do
  real=$(type -P "${program##*/}") && cp "$real" "$scratch/usr/bin/gnu"
done
ln -s bash "$scratch/usr/bin/sh"
mkdir "$scratch/usr/sbin" && mv "$scratch"/usr/bin/{lsof,netstat,sysctl} "$scratch/usr/sbin"
cc -O2 -Wall -Werror -o "$scratch/usr/bin/sandbox-exec" "$here/sandbox-exec.c" \
  -DNODE="\"$(type -P node)\"" -DJUDGE="\"$here/judge.ts\""
cc -O2 -Wall -Werror -D_FILE_OFFSET_BITS=64 -o "$scratch/mount" "$here/case-insensitive-disk.c" -lfuse3
mount -t overlay usr -o "lowerdir=$scratch/usr:/usr" usr
mount -t proc proc proc
show /etc /private/etc
for folder in /dev /sys "$checkout" "$(realpath "$checkout/.cache")"; do show "$folder" "$folder"; done
[ -z "${COPPICE_TEST_REPORTS-}" ] || show "$COPPICE_TEST_REPORTS" "${COPPICE_TEST_REPORTS/#\/tmp//private/tmp}"
[ ! -d "$checkout/../shared" ] || show "$checkout/../shared" "${checkout%/*}/shared"
"$scratch/mount" "$scratch/disk" "$root/Users" || show "$scratch/disk" /Users
show "$root/Users" /System/Volumes/Data/Users

cp -r "$checkout/dist/node" "$scratch/programs"
cp "$here/as-macos.js" "$scratch/programs"
for program in cli host sandbox supervisor; do sed -i '0,/^import/s##import "./as-macos.js";import#' "$scratch/programs/$program.js"; done
show "$scratch/programs" "$checkout/dist/node"
mount -o remount,bind,ro "$root$checkout/dist/node"

export TMPDIR=/var/folders/ab/T COPPICE_TEST_SYSTEM=macos
# Not with exec: the first process has to collect the orphans.
unshare --root="$root" --wd="$checkout" "$@"
exit
