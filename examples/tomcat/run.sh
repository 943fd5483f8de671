#!/bin/sh
# Builds two versions of a web application, and serves them one after the other.
set -e
cd "$(dirname "$0")"
rm -rf work
jars=/usr/share/java
tomcat=$jars/tomcat10-embed-core.jar:$jars/tomcat10-embed-el.jar:$jars/tomcat10-embed-jasper.jar
tomcat=$tomcat:$jars/jakarta-annotation-api.jar:$jars/eclipse-jdt-core.jar
for version in 1 2; do
  javac -d work/shop-$version/WEB-INF/classes shop-$version/Prices.java
  cp index.jsp work/shop-$version
done
java -cp "$tomcat" Server.java
