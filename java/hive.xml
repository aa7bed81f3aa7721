<!-- What Hive puts on the class path of a function, for a machine that has no Hive. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>skep</groupId>
  <artifactId>hive-api</artifactId>
  <version>1</version>
  <properties>
    <api.version>4.0.1</api.version>
    <hadoop.version>3.3.6</hadoop.version>
  </properties>
  <profiles>
    <profile>
      <id>refuses-hadoop-3</id>
      <activation><property><name>api.major</name><value>1</value></property></activation>
      <properties><hadoop.version>2.10.2</hadoop.version></properties>
    </profile>
  </profiles>
  <dependencies>
    <dependency>
      <groupId>org.apache.hive</groupId>
      <artifactId>hive-exec</artifactId>
      <version>${api.version}</version>
      <exclusions>
        <!-- The planner of older versions asks for this, and Maven Central lacks it. -->
        <exclusion><groupId>org.pentaho</groupId><artifactId>*</artifactId></exclusion>
        <!-- A second copy of Hadoop's classes, which does not work beside the first. -->
        <exclusion><groupId>org.apache.hadoop</groupId><artifactId>hadoop-client-api</artifactId></exclusion>
        <exclusion><groupId>org.apache.hadoop</groupId><artifactId>hadoop-client-runtime</artifactId></exclusion>
        <!-- Log4j 2 takes a third of a second to start as the back end of SLF4J. -->
        <exclusion><groupId>org.apache.logging.log4j</groupId><artifactId>log4j-slf4j-impl</artifactId></exclusion>
        <exclusion><groupId>org.slf4j</groupId><artifactId>slf4j-reload4j</artifactId></exclusion>
        <exclusion><groupId>org.slf4j</groupId><artifactId>slf4j-log4j12</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-client</artifactId>
      <version>${hadoop.version}</version>
      <exclusions>
        <exclusion><groupId>org.slf4j</groupId><artifactId>slf4j-reload4j</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency><groupId>joda-time</groupId><artifactId>joda-time</artifactId><version>2.9.9</version></dependency>
    <dependency><groupId>commons-lang</groupId><artifactId>commons-lang</artifactId><version>2.6</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
  </dependencies>
</project>
