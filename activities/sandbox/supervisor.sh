# Serves requests inside a container; channel.ts is the other end. As process 1 it outlives every signal from inside.
# It waits and replies with builtins alone, so it goes on when the image's programs or its process slots are gone.
#
# A request: a line "TOKEN KIND NONCE SECONDS BYTES", that many bytes of script, then any input for the script.
# A reply: the script's output, NONCE, and the fields OUTCOME, STATUS and LIMITS, each ended by a NUL.
# The agent's shell answers on stdout (3), and jobs on stderr (4). No program learns the nonce.

exec 3>&1 4>&2 >/dev/null 2>&1 7<> <(:)
trap : HUP INT QUIT TERM USR1 USR2 PIPE
_group=

# Reads a status from descriptor $1. Two bytes of padding lead it, since a read that times out may lose one.
_await() {
  local end=$((${_seconds%.*} + 1)) slice=0.${_seconds#*.}1
  _outcome=ended _status=
  until read -r -N 1 -t "$slice" -u "$1" _status; do
    (($? > 128)) || return
    # Nothing is sent while a reply is due, so stdin can only have closed: the worker is gone.
    [[ $_kind != feed ]] && read -t 0 && exit 75
    slice=1
    ((--end > 0)) || { _outcome=late; return; }
  done
  IFS= read -r -d '' -t 30 -u "$1" _status && _outcome=done
}

# Bash gives up when it cannot fork. So after a fork bomb, every other process is killed first.
_make_room() {
  local folder now most
  for folder in /sys/fs/cgroup{,/pids}; do
    read -r now <"$folder/pids.current" && read -r most <"$folder/pids.max" && [[ $most != max ]] || continue
    ((now + 64 > most)) || continue
    kill -KILL -1
    for _ in {1..100}; do
      read -r now <"$folder/pids.current" && ((now * 2 > most)) && read -r -t 0.1 -u 7 _
    done
  done
}

_start_shell() {
  _make_room
  set -m
  coproc _shell {
    (echo "$BASHPID"; exec bash 61>&3 62>&1 >/dev/null 3>&- 4>&- 5>&- 6<&- 7>&-)
    printf '  \1%d\0' $?
  }
  set +m
  _group=$!
  exec 5>&"${_shell[1]}" 6<&"${_shell[0]}"
  eval "exec ${_shell[1]}>&- ${_shell[0]}<&-"
  read -r -t 60 -u 6 _pid
  echo '. /dev/shm/.shell; builtin cd -- "$PWD"' >&5
}

# Kills the shell and what its last command started. What earlier commands left running is spared, and so is the
# group's leader: were it to die while the group is stopped, the kernel would hang up on them all.
_stop_command() {
  local -A parent=() group=()
  local path line pid up
  kill -STOP -- "-$_group"
  for path in /proc/[0-9]*; do
    read -r line <"$path/stat" || continue
    set -- ${line##*) }
    parent[${path#/proc/}]=$2 group[${path#/proc/}]=$3
  done
  for pid in "${!parent[@]}"; do
    up=$pid
    while [[ ${parent[$up]:-0} -gt 1 && $_before != *"/proc/$up "* ]]; do up=${parent[$up]}; done
    if [[ $up == "$_pid" || (${group[$up]} == "$_group" && $_before != *"/proc/$up "*) ]]; then kill -KILL "$pid"; fi
  done
  kill -CONT -- "-$_group"
}

_command() {
  if [[ -z $_group ]] || read -t 0 -u 6; then _start_shell; fi
  printf -v _before '%s ' /proc/[0-9]*
  printf '%s\n' "$_script" >&5
  _await 6
  [[ $_outcome == late ]] && _stop_command
  [[ $_outcome == done && $_status != *$'\1'* ]] || _group=
  local file lines limits=
  for file in /sys/fs/cgroup/{memory.events,pids.events,memory/memory.oom_control,pids/pids.events}; do
    [[ -r $file ]] && mapfile -t lines <"$file" && limits+="${file##*/} ${lines[*]};"
  done
  printf '%s%s\0%s\0%s\0' "$_nonce" "$_outcome" "$_status" "$limits" >&3
}

_job() {
  _make_room
  set -m
  {
    [[ $_kind == feed ]] || exec </dev/null
    (eval "$_script") >&4 2>&4 3>&- 4>&- 5>&- 6<&- 7>&-
    printf '  %d\0' $? >&7
  } <&0 &
  set +m
  local job=$!
  _await 7
  [[ $_kind == spare && $_outcome == done ]] || kill -KILL -- "-$job"
  [[ $_outcome == done ]] || read -r -d '' -t 0.05 -u 7 _
  printf '%s%s\0%s\0\0' "$_nonce" "$_outcome" "$_status" >&4
}

# Input that a failed job left unread is skipped here, for want of the token.
while LC_ALL=C read -r _first _kind _nonce _seconds _bytes; do
  [[ $_first == "$_token" ]] || continue
  LC_ALL=C IFS= read -r -N "$_bytes" _script || break
  if [[ $_kind == command ]]; then _command; else _job; fi
done
exit 75
