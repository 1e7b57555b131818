<!-- What every HBase server and Java program shares. hbase.sh adds folders and ports. -->
<configuration>
  <!-- Separate processes, on free loopback ports, with no web pages. -->
  <property><name>hbase.cluster.distributed</name><value>true</value></property>
  <property><name>hbase.zookeeper.quorum</name><value>127.0.0.1</value></property>
  <property><name>hbase.master.hostname</name><value>localhost</value></property>
  <property><name>hbase.master.ipc.address</name><value>127.0.0.1</value></property>
  <property><name>hbase.master.port</name><value>0</value></property>
  <property><name>hbase.master.info.port</name><value>-1</value></property>
  <property><name>hbase.unsafe.regionserver.hostname</name><value>localhost</value></property>
  <property><name>hbase.regionserver.ipc.address</name><value>127.0.0.1</value></property>
  <property><name>hbase.regionserver.port</name><value>0</value></property>
  <property><name>hbase.regionserver.info.port</name><value>-1</value></property>

  <!-- There is one region server: the master need not wait for more. -->
  <property><name>hbase.master.wait.on.regionservers.maxtostart</name><value>1</value></property>
  <property><name>hbase.master.wait.on.regionservers.interval</name><value>100</value></property>

  <!-- A server that is paused, or starved of CPU, keeps its session. -->
  <property><name>zookeeper.session.timeout</name><value>3600000</value></property>

  <!-- Keeps the environment, which may hold secrets, out of the logs. -->
  <property><name>hbase.envvars.logging.disabled</name><value>true</value></property>

  <!-- Writes reach the disk before they are acknowledged. Only the raw file system passes hsync on. -->
  <property><name>hbase.wal.hsync</name><value>true</value></property>
  <property><name>hbase.wal.provider</name><value>filesystem</value></property>
  <property><name>fs.file.impl</name><value>org.apache.hadoop.fs.RawLocalFileSystem</value></property>
  <property><name>hbase.unsafe.stream.capability.enforce</name><value>false</value></property>

  <!-- Codecs that work without Hadoop's native library. -->
  <property><name>hbase.io.compress.snappy.codec</name><value>org.apache.hadoop.hbase.io.compress.xerial.SnappyCodec</value></property>
  <property><name>hbase.io.compress.zstd.codec</name><value>org.apache.hadoop.hbase.io.compress.zstd.ZstdCodec</value></property>
</configuration>
