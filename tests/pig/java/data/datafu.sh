#!/bin/sh
# Links datafu.jar to Apache DataFu's published jar, which Maven fetches once.
set -e
folder=${XDG_CACHE_HOME:-$HOME/.cache}/skep/test-jars
jar=$folder/datafu-pig-1.6.1.jar
[ -f "$jar" ] || mvn -q -B dependency:copy -Dartifact=org.apache.datafu:datafu-pig:1.6.1 -DoutputDirectory="$folder" >&2
ln -s "$jar" datafu.jar
