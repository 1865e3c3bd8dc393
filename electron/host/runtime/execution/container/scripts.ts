// What Coppice runs inside a container. An image may have nothing but a POSIX shell and its tools.

/** Every process that Coppice starts there has this variable, and so has whatever that starts. */
export const MARK = 'COPPICE_IN_CONTAINER'

export const RUN = 'trap "" HUP; exec "$(command -v bash || echo sh)" -c "$1"'

export const LOGIN =
  'shell=$(grep "^$(id -un):" /etc/passwd | cut -d: -f7); [ -x "$shell" ] || shell=sh; exec "$shell" -l'

const MARKED = `marked() { for p in /proc/[0-9]*; do
  tr '\\0' '\\n' < $p/environ | grep -q "^${MARK}=$1" && echo "\${p#/proc/}"
done 2>/dev/null; true; }`

/** Prints the ids of the processes whose mark starts with $1. */
export const LIST_MARKED = `${MARKED}; marked "$1"`

export const KILL_MARKED = `${MARKED}; kill $(marked "$1"); sleep 1; kill -s KILL $(marked "$1")`

export const SIGNAL = 'signal=$1; shift; kill -s "$signal" "$@"'

export const LISTENS = `cat /proc/net/tcp /proc/net/tcp6 2>/dev/null | grep -qi ":$(printf %04X "$1") [0:]* 0A"`

export const RELAY = `command -v bash >/dev/null || exec nc localhost "$1"
exec bash -c 'exec 3<>/dev/tcp/localhost/$0 4<&0; cat <&4 >&3 2>/dev/null & cat <&3; kill $! 2>/dev/null' "$1"`
