<!-- The libraries of the Drools example. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>carafe</groupId>
  <artifactId>drools</artifactId>
  <version>1</version>
  <properties><drools>8.44.2.Final</drools></properties>
  <dependencies>
    <dependency><groupId>org.drools</groupId><artifactId>drools-mvel</artifactId><version>${drools}</version></dependency>
    <dependency><groupId>org.drools</groupId><artifactId>drools-templates</artifactId><version>${drools}</version></dependency>
    <dependency><groupId>org.drools</groupId><artifactId>drools-xml-support</artifactId><version>${drools}</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-nop</artifactId><version>1.7.36</version></dependency>
  </dependencies>
</project>
