import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * The usual way to count ad events into HBase: sum them in a map, increment, then commit the
 * offsets. For each line on its pipe it counts the whole topic into a new table, checks the total
 * and prints the events a second.
 */
public final class AdCounter {
  private static final int EVENTS_PER_COMMIT = 100_000;
  private static final byte[] FAMILY = Bytes.toBytes("count");
  private static final byte[][] COLUMNS = {Bytes.toBytes("impression"), Bytes.toBytes("click")};

  @JsonIgnoreProperties(ignoreUnknown = true)
  private static final class Event {
    public String campaign;
    public String type;
    public long time;
  }

  private record Hour(String campaign, long start) {}

  private static final ObjectReader JSON = new ObjectMapper().readerFor(Event.class);

  public static void main(String[] arguments) {
    List<String> words = List.of(arguments);
    Configuration configuration = HBaseConfiguration.create();
    configuration.set(HConstants.ZOOKEEPER_QUORUM, option(words, "--zookeeper"));
    long events = Long.parseLong(option(words, "--events"));
    try (Connection connection = ConnectionFactory.createConnection(configuration);
         Admin admin = connection.getAdmin();
         BufferedReader requests = Files.newBufferedReader(Path.of(option(words, "--requests")))) {
      System.out.println("ready");
      for (int round = 0; requests.readLine() != null; round++) {
        TableName name = TableName.valueOf("hours" + round);
        create(admin, name);
        try (Table table = connection.getTable(name);
             KafkaConsumer<byte[], byte[]> kafka = connect(words, name.getNameAsString())) {
          long start = System.nanoTime();
          count(kafka, table, events);
          double rate = events * 1e9 / (System.nanoTime() - start);
          if (total(table) != events)
            throw new IllegalStateException("the counters do not add up");
          System.out.println(rate);
        }
      }
    } catch (Exception failure) {
      System.err.println("The Java consumer failed: " + failure);
      System.exit(1);
    }
    System.exit(0);
  }

  private static String option(List<String> words, String name) {
    return words.get(words.indexOf(name) + 1);
  }

  private static void create(Admin admin, TableName name) throws IOException {
    admin.createTable(TableDescriptorBuilder.newBuilder(name)
                          .setColumnFamily(ColumnFamilyDescriptorBuilder.newBuilder(FAMILY)
                                               .setDataBlockEncoding(DataBlockEncoding.ROW_INDEX_V1)
                                               .build())
                          .build());
  }

  private static KafkaConsumer<byte[], byte[]> connect(List<String> words, String group) {
    Map<String, Object> settings = Map.of("bootstrap.servers", option(words, "--brokers"),
        "group.id", group, "auto.offset.reset", "earliest", "enable.auto.commit", "false");
    KafkaConsumer<byte[], byte[]> kafka =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    kafka.subscribe(List.of(option(words, "--topic")));
    return kafka;
  }

  private static void count(KafkaConsumer<byte[], byte[]> kafka, Table table, long events)
      throws IOException, InterruptedException {
    Map<Hour, long[]> counts = new HashMap<>();
    for (long read = 0, committed = 0; read < events;) {
      for (ConsumerRecord<byte[], byte[]> record : kafka.poll(Duration.ofMillis(100))) {
        Event event = JSON.readValue(record.value());
        Hour hour = new Hour(event.campaign, event.time / 3_600_000 * 3600);
        counts.computeIfAbsent(hour, absent -> new long[2])[event.type.equals("click") ? 1 : 0]++;
        read++;
      }
      if (read - committed >= EVENTS_PER_COMMIT || read == events) {
        increment(table, counts);
        kafka.commitSync();
        counts.clear();
        committed = read;
      }
    }
  }

  private static void increment(Table table, Map<Hour, long[]> counts)
      throws IOException, InterruptedException {
    List<Increment> batch = new ArrayList<>();
    counts.forEach((hour, sums) -> {
      Increment row =
          new Increment(Bytes.add(Bytes.toBytes(hour.campaign + "_"), Bytes.toBytes(hour.start)));
      for (int i = 0; i < sums.length; i++) {
        if (sums[i] > 0)
          row.addColumn(FAMILY, COLUMNS[i], sums[i]);
      }
      batch.add(row.setReturnResults(false));
    });
    table.batch(batch, new Object[batch.size()]);
  }

  private static long total(Table table) throws IOException {
    long total = 0;
    try (ResultScanner rows = table.getScanner(FAMILY)) {
      for (Result row : rows) {
        for (byte[] value : row.getFamilyMap(FAMILY).values()) total += Bytes.toLong(value);
      }
    }
    return total;
  }
}
