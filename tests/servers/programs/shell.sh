# Pipes, subshells, redirections, traps, jobs and exit statuses.
seq 20000 | sort -r | tee sorted | sha256sum
diff <(head -3 sorted) <(tail -3 sorted)
echo "diff: $?, nested: $(echo "$(wc -l <sorted)")"

exec 7>numbers
for number in 1 2 3; do (echo "$number" >&7); done
exec 7>&-
cat numbers - <<<"here"

trap 'echo trapped' USR1
kill -USR1 $$
mkfifo fifo
(read -r word <fifo && echo "read $word") &
echo hello >fifo
wait $!

yes | head -1
echo "broken pipe: ${PIPESTATUS[*]}"
timeout 0.1 sleep 10
echo "timeout: $?"
{ bash -c 'ulimit -c 0; kill -SEGV $$'; } 2>/dev/null
echo "crash: $?"
./missing
echo "missing: $?"
grep -E '^Sig(Blk|Ign)' /proc/self/status
ls /proc/self/fd
echo finished
exit 3
