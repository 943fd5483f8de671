#!/bin/sh
# Reloads a Groovy script each time that it changes.
set -e
cd "$(dirname "$0")"
rm -rf work
mkdir work
java -cp /usr/share/java/groovy-all.jar Scripts.java
