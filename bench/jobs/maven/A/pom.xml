<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>bench</groupId>
    <artifactId>parent</artifactId>
    <version>1</version>
  </parent>
  <artifactId>primes</artifactId>
</project>
