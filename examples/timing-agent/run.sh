#!/bin/sh
# Builds an agent that times methods with ASM, and runs a program under it.
set -e
cd "$(dirname "$0")"
rm -rf work
asm=/usr/share/java/asm.jar:/usr/share/java/asm-commons.jar
javac -cp $asm -d work Timer.java Kitchen.java
echo 'Premain-Class: Timer' >work/manifest
jar -c -f work/timer.jar -m work/manifest
java -javaagent:work/timer.jar=Kitchen -cp work:$asm Kitchen
