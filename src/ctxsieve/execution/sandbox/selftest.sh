# Runs inside the sandbox for `doctor`, and prints one finding on each line.
outside=$1 stored=$2 port=$3 python=$4
: >"$TMPDIR/inside" && echo started

{ : >>"$outside"; } 2>/dev/null && echo "breach write outside the project"
{ : <"$stored"; } 2>/dev/null && echo "breach read the store"
{ : <"/dev/tcp/127.0.0.1/$port"; } 2>/dev/null && echo "port reach the network"
if [ "$(uname)" = Darwin ]; then
    # 80 is F_MAKECOMPRESSED, which the sandbox must refuse before the file system looks at it.
    "$python" -I -c '
import fcntl, os, sys
try:
    fcntl.fcntl(os.open(sys.argv[1], os.O_RDONLY), 80)
except PermissionError:
    sys.exit(1)
except OSError:
    pass' "$outside" 2>/dev/null && echo "breach use fcntl to change a file outside"
fi

# A complaint on standard error counts as a failure, as xcrun goes on after its own.
try() {
    if error=$("${@:2}" 2>&1 >/dev/null) && [ -z "$error" ]; then
        echo "works $1"
    else
        echo "hindered $1 (${error##*$'\n'})"
    fi
}
try mktemp bash -c 'file=$(mktemp) && rm "$file"'
try here-documents /bin/sh -c 'cd / && cat <<END
text
END'
try pseudo-terminals "$python" -I -c 'import os; os.write(os.openpty()[1], b"text")'
try "loopback ports" "$python" -I -c '
import socket
server = socket.create_server(("127.0.0.1", 0))
socket.create_connection(server.getsockname())'
for program in git python3 make; do
    command -v $program >/dev/null && try $program $program --version
done
command -v tsx >/dev/null && try tsx env NODE_NO_WARNINGS=1 tsx --eval 'let count: number = 1'
