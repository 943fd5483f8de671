#!/bin/sh
# Uses Commons Codec 1.4 and 1.15 in one program. The old one ends its Base64 text with a line break.
set -e
cd "$(dirname "$0")"
rm -rf work
for version in 1.4 1.15; do
  mvn -B -q org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy \
    -Dartifact=commons-codec:commons-codec:$version -DoutputDirectory=work >&2
done

echo "Isolated by loaders:"
java Isolated.java work/commons-codec-1.4.jar work/commons-codec-1.15.jar

echo "Renamed by jarjar:"
java -jar /usr/share/java/jarjar.jar process jarjar.rules work/commons-codec-1.4.jar work/old-codec.jar
java -cp work/old-codec.jar:work/commons-codec-1.15.jar Renamed.java
