#!/bin/sh
# Redefines a Clojure function while another thread calls it.
set -e
cd "$(dirname "$0")"
java -jar /usr/share/java/clojure.jar redefine.clj
