#!/bin/sh
# Packs each folder of bundles/ into a jar, and runs them in Apache Felix.
set -e
cd "$(dirname "$0")"
rm -rf work
felix=/usr/share/java/org.apache.felix.framework.jar
for bundle in greeter-1 greeter-2 greeter-3 client; do
  javac -cp "$felix:work/greeter-1" -d "work/$bundle" bundles/$bundle/*.java
done
for bundle in 1 2 3; do
  jar -c -f work/greeter-$bundle.jar -m bundles/greeter-$bundle/manifest -C work/greeter-$bundle .
done
for client in old new dynamic; do
  jar -c -f work/$client-client.jar -m bundles/client/$client.manifest -C work/client .
done
jar -c -f work/fragment.jar -m bundles/fragment/manifest -C bundles/fragment audience.txt
# Debian's Felix predates modules, and reflects on these packages.
java --add-opens=java.base/java.net=ALL-UNNAMED --add-opens=java.base/java.security=ALL-UNNAMED -cp $felix Bundles.java
