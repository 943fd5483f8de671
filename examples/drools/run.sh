#!/bin/sh
# Fetches Drools, and runs the rules in rules/.
set -e
cd "$(dirname "$0")"
rm -rf work
mvn -B -q org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies -DoutputDirectory=work/lib >&2
javac -cp 'work/lib/*' -d work Shop.java
java -cp 'work:work/lib/*' Shop rules
