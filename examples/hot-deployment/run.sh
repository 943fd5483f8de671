#!/bin/sh
# Starts the host, and drops two versions of a plug-in into the folder that it watches.
set -e
cd "$(dirname "$0")"
rm -rf work
mkdir -p work/deploy
javac -d work/host Host.java
for version in 1 2; do
  javac -cp work/host -d work/$version plugin-$version/Plugin.java
  jar -c -f work/plugin-$version.jar -C work/$version .
done

mkfifo work/output
java -cp work/host Host work/deploy 2 >work/output &
while read -r line; do
  echo "$line"
  # A jar is moved in, so that the host never sees half of one.
  case $line in
    watching*) mv work/plugin-1.jar work/deploy ;;
    Hello*) mv work/plugin-2.jar work/deploy ;;
  esac
done <work/output
wait $!
