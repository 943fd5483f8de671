#!/bin/sh
# Compiles an edit over the classes of a running program. It needs no debugger and no agent.
set -e
cd "$(dirname "$0")"
rm -rf work
javac -d work/classes Visits.java Counter.java

mkfifo work/output
java -XX:+WatchClasses -cp work/classes Visits >work/output &
while read -r line; do
  echo "$line"
  case $line in
    "3 visits") javac -d work/classes edited/Counter.java ;;
  esac
done <work/output
wait $!
