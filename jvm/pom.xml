<?xml version="1.0" encoding="UTF-8"?>
<!--
  joust's Java side, for an IDE, the linter and the unit tests. The joust binary does not use this build: it carries
  the sources and compiles them with the JDK that will run them (src/language/java/modules.rs).

  `mvn -q -f jvm/pom.xml test` runs the tests. Run it once before you run tests in an IDE, since it fills the folder
  that they need on the boot class path.

  This file is also the one list of the jars that joust pins. The binary reads each dependency's version, and its
  checksum from the property `sha256.<artifactId>`. A results folder records the jars that measure, so a new version
  of one of them makes stored rounds stale.
-->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>joust</groupId>
  <artifactId>joust-jvm</artifactId>
  <version>1</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <!-- For the mutator. All other main code keeps to Java 8, since a subject's JDK compiles it. -->
    <maven.compiler.release>11</maven.compiler.release>
    <!-- The tests hold their fixtures in text blocks. -->
    <maven.compiler.testRelease>17</maven.compiler.testRelease>
    <boot.classes>${project.build.directory}/boot-classes</boot.classes>

    <sha256.junit>8e495b634469d64fb8acfa3495a065cbacc8a0fff55ce1e31007be4c16dc57d3</sha256.junit>
    <sha256.hamcrest-core>66fdef91e9739348df7a096aa384a5685f4e875584cce89386a7a47251c4d8e9</sha256.hamcrest-core>
    <sha256.junit-jupiter-api>508e560d6f5e624bcc0077982f77cfb849188bfe4ffd866c6737fd97700ba9e3</sha256.junit-jupiter-api>
    <sha256.junit-jupiter-engine>5af62c2d7f2667dc5c913dde20b3827941450cad8b37a4308327bc3e238e5195</sha256.junit-jupiter-engine>
    <sha256.junit-jupiter-params>ae3336641d3dcd118485ef592baf3714131658fcad9411d7028e6334c3b7e79b</sha256.junit-jupiter-params>
    <sha256.junit-platform-commons>30944be7344eb5637789afa7d6a8f19c657c67ce49c305b64d89fb0d4026a274</sha256.junit-platform-commons>
    <sha256.junit-platform-engine>a5cafbf2ea2ddd52bcd5b0b532db67b939d1fc3338555b6e073c32b46d7645f5</sha256.junit-platform-engine>
    <sha256.junit-platform-launcher>fe3900474a50d89e5241f3c74faaf913ffd4baffa30beba5666b65f4cef51fb9</sha256.junit-platform-launcher>
    <sha256.opentest4j>48e2df636cab6563ced64dcdff8abb2355627cb236ef0bf37598682ddf742f1b</sha256.opentest4j>
    <sha256.apiguardian-api>b509448ac506d607319f182537f0b35d71007582ec741832a1f111e5b5b70b38</sha256.apiguardian-api>
    <sha256.asm>ed825d10ab1399c8c0cb669e688cf0c8c82629b4c8399b58352b68e92ca10fcb</sha256.asm>
    <sha256.asm-tree>3dfb0d5b6a106cd40b5b250e39935fbf2f927f4477546a5369a3ac609cf0506b</sha256.asm-tree>
    <sha256.org.jacoco.core>28abbf0eea5a08e4f24097f2fbac663ca17c341c25c3a04d90d6cd325943c995</sha256.org.jacoco.core>
    <sha256.org.jacoco.report>a3e2026060ab8b8d5c650706406234bb4c033dfd5376afeb8b1666e8ed27c453</sha256.org.jacoco.report>
    <sha256.asm-commons>6d0abefb7cbf972ea16edb37ec14835372505063a45f976ab7ea889ed9497895</sha256.asm-commons>
    <sha256.pitest>76969e4b258a15662b0337298929a47b1f6212dd2ac475b8b52954556bbddbe9</sha256.pitest>
    <sha256.pitest-entry>20096e7b678f7e7440ad0ba8aeaf56b0fcd1370135cd7f8d20b10cd6f4676c0e</sha256.pitest-entry>
    <sha256.asm-analysis>dede75a21306b65974ecd8f87114ff6970f09fb794157a4ca09ab25c888c2bfc</sha256.asm-analysis>
    <sha256.asm-util>1bb99d091fba2597dc6d51193e9bbcf0d8447e7ed96bd8f0198b18152f09655c</sha256.asm-util>
    <sha256.evosuite-master>82db121f31253925bb0fd5b55bd88ff16d7db70d6a6cba9c8511b52bc0c9bb88</sha256.evosuite-master>
    <sha256.evosuite-standalone-runtime>99eff3c387394f976076580eaf9bcc807f532d7fa3a021bea40a1f37dd08e6c1</sha256.evosuite-standalone-runtime>
    <sha256.testng-engine>af25948802d0a9a54b8b0d643e6935fa15ccc2108758aedcfa69763a08cb4575</sha256.testng-engine>
  </properties>

  <!-- For the built-in tool, and for suites in TestNG. joust's own code does not use them. -->
  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.evosuite</groupId>
        <artifactId>evosuite-master</artifactId>
        <version>1.0.6</version>
      </dependency>
      <dependency>
        <groupId>org.evosuite</groupId>
        <artifactId>evosuite-standalone-runtime</artifactId>
        <version>1.0.6</version>
      </dependency>
      <dependency>
        <groupId>org.junit.support</groupId>
        <artifactId>testng-engine</artifactId>
        <version>1.0.6</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>junit</groupId>
      <artifactId>junit</artifactId>
      <version>4.13.2</version>
    </dependency>
    <dependency>
      <groupId>org.hamcrest</groupId>
      <artifactId>hamcrest-core</artifactId>
      <version>1.3</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <version>5.14.5</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-engine</artifactId>
      <version>5.14.5</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-params</artifactId>
      <version>5.14.5</version>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-commons</artifactId>
      <version>1.14.5</version>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-engine</artifactId>
      <version>1.14.5</version>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-launcher</artifactId>
      <version>1.14.5</version>
    </dependency>
    <dependency>
      <groupId>org.opentest4j</groupId>
      <artifactId>opentest4j</artifactId>
      <version>1.3.0</version>
    </dependency>
    <dependency>
      <groupId>org.apiguardian</groupId>
      <artifactId>apiguardian-api</artifactId>
      <version>1.1.2</version>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm</artifactId>
      <version>9.10.1</version>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm-tree</artifactId>
      <version>9.10.1</version>
    </dependency>
    <dependency>
      <groupId>org.jacoco</groupId>
      <artifactId>org.jacoco.core</artifactId>
      <version>0.8.14</version>
    </dependency>
    <dependency>
      <groupId>org.jacoco</groupId>
      <artifactId>org.jacoco.report</artifactId>
      <version>0.8.14</version>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm-commons</artifactId>
      <version>9.10.1</version>
    </dependency>
    <dependency>
      <groupId>org.pitest</groupId>
      <artifactId>pitest</artifactId>
      <version>1.25.9</version>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>org.pitest</groupId>
      <artifactId>pitest-entry</artifactId>
      <version>1.25.9</version>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm-analysis</artifactId>
      <version>9.10.1</version>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm-util</artifactId>
      <version>9.10.1</version>
    </dependency>

    <!-- For the tests, as an independent reader of the JSON that joust writes. -->
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
      <version>2.13.2</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <directory>${project.basedir}/../target/jvm</directory>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.14.1</version>
        <configuration>
          <proc>none</proc>
          <compilerArgs>
            <!-- `path` and `classfile` warn about the fetched jars, not about this code. -->
            <arg>-Xlint:all,-path,-classfile</arg>
            <arg>-Werror</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
        <executions>
          <!-- Only the boot class loader may define the package java.joust, and it must get no other package. -->
          <execution>
            <id>boot-classes</id>
            <phase>process-classes</phase>
            <goals><goal>copy-resources</goal></goals>
            <configuration>
              <outputDirectory>${boot.classes}</outputDirectory>
              <overwrite>true</overwrite>
              <resources>
                <resource>
                  <directory>${project.build.outputDirectory}</directory>
                  <includes><include>java/joust/**</include></includes>
                </resource>
              </resources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.4</version>
        <configuration>
          <!-- Heap snapshots read the fields of the JDK's collections. The binary opens these packages too. -->
          <argLine>
            "-Xbootclasspath/a:${boot.classes}"
            --add-opens=java.base/java.lang=ALL-UNNAMED
            --add-opens=java.base/java.util=ALL-UNNAMED
            -XX:TieredStopAtLevel=1
          </argLine>
          <workingDirectory>${project.build.directory}</workingDirectory>
          <failIfNoTests>true</failIfNoTests>
          <!-- Some fixtures loop for ever unless the code under test stops them. -->
          <forkedProcessTimeoutInSeconds>300</forkedProcessTimeoutInSeconds>
        </configuration>
      </plugin>
      <!-- Gives scripts/lint the class path. -->
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
      </plugin>
    </plugins>
  </build>
</project>
