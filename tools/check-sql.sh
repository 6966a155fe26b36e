#!/usr/bin/env bash
# Runs the SQL of vignettes/scale.Rmd on SQLite, and on a PostgreSQL server that it starts on
# loopback and then removes.
set -euo pipefail
cd "$(dirname "$0")/.."

# Debian keeps the server off the PATH.
for directory in /usr/lib/postgresql/*/bin; do PATH=$directory:$PATH; done

work=$(mktemp -d)
as_owner=()
# PostgreSQL refuses to run as root.
if ((EUID == 0)); then
  chown nobody "$work"
  as_owner=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi
server() { (cd "$work" && "${as_owner[@]}" "$@" --pgdata="$work/data" > /dev/null); }
clean_up() {
  if [[ -f $work/data/postmaster.pid ]]; then server pg_ctl stop --mode=immediate; fi
  rm -rf "$work"
}
trap clean_up EXIT

# Other users of the machine can reach loopback, so the server asks for a password.
PGPASSWORD=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
export PGPASSWORD
echo "$PGPASSWORD" > "$work/password"
chmod a+r "$work/password"
server initdb --username=recalibrate --auth=scram-sha-256 --pwfile="$work/password" --no-sync \
  --no-locale

# If the port is taken the server does not start, so no other is ever reached.
port=${SQL_PORT:-$((20000 + RANDOM % 10000))}
server pg_ctl start --wait --log="$work/log" \
  --options="-c listen_addresses=127.0.0.1 -c port=$port -c unix_socket_directories=''" \
  || { cat "$work/log"; exit 1; }

Rscript tools/check-sql.R "$port"
