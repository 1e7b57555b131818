import java.io.BufferedReader;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.CompactionState;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hbase.thirdparty.com.google.gson.FieldNamingPolicy;
import org.apache.hbase.thirdparty.com.google.gson.Gson;
import org.apache.hbase.thirdparty.com.google.gson.GsonBuilder;

/**
 * HBase's side of `loadgen compare`, through HBase's own client. loadgen/workload/driver.h
 * describes the requests; the keys and distributions are those of loadgen/workload/.
 */
public final class HBaseDriver {
  private static final int LOAD_THREADS = 4;
  private static final int LOAD_BATCH_ROWS = 256;
  private static final int DISTINCT_VALUES = 1024;
  private static final ExecutorService THREADS = Executors.newCachedThreadPool();

  private static final class Request {
    String step;
    String table;
    String family;
    long records;
    String lastRecordKey;
    int fields;
    int valueBytes;
    boolean counters;
    boolean zipfian;
    int getPercent;
    int putPercent;
    int incrementPercent;
    int threads;
    int inFlight;
    double seconds;
    BigInteger seed;
  }

  /** YCSB's scrambled Zipfian distribution, as in zipfian.cc. */
  private static final class Zipfian {
    static final double RANKS = 1e10;
    static final double THETA = 0.99;
    static final double ZETA = 26.46902820178302;
    static final double ZETA_OF_TWO = 1 + Math.pow(0.5, THETA);
    static final double ETA = (1 - Math.pow(2 / RANKS, 1 - THETA)) / (1 - ZETA_OF_TWO / ZETA);

    static long rank(double fraction) {
      if (fraction * ZETA < 1)
        return 0;
      if (fraction * ZETA < ZETA_OF_TWO)
        return 1;
      return (long) (RANKS * Math.pow(ETA * (fraction - 1) + 1, 1 / (1 - THETA)));
    }

    static long choose(SplittableRandom random, long items) {
      long rank = rank(random.nextDouble());
      long hash = 0xCBF29CE484222325L;
      for (int shift = 0; shift < 64; shift += 8) {
        hash = (hash ^ ((rank >>> shift) & 0xFF)) * 0x100000001B3L;
      }
      return Long.remainderUnsigned(Math.abs(hash), items);
    }
  }

  private interface Worker {
    long work(Table table, int number) throws Exception;
  }

  private final Connection connection;
  private final Request request;
  private final TableName name;
  private final byte[] family;
  private final byte[][] fields;
  private final byte[][] values;

  private HBaseDriver(Connection connection, Request request) {
    this.connection = connection;
    this.request = request;
    name = TableName.valueOf(request.table);
    family = Bytes.toBytes(request.family);
    fields = new byte[request.fields][];
    for (int i = 0; i < fields.length; i++) fields[i] = Bytes.toBytes("field" + i);
    values = new byte[DISTINCT_VALUES][request.valueBytes];
    if (!request.counters) {
      SplittableRandom random = new SplittableRandom(0);
      for (byte[] value : values) random.nextBytes(value);
    }
    check(Bytes.toString(key(request.records - 1)).equals(request.lastRecordKey),
        "the keys differ from loadgen's");
    check(request.getPercent + request.putPercent + request.incrementPercent == 100,
        "only gets, puts and increments are supported");
  }

  public static void main(String[] arguments) {
    List<String> words = List.of(arguments);
    Configuration configuration = HBaseConfiguration.create();
    configuration.set(HConstants.ZOOKEEPER_QUORUM, option(words, "--zookeeper"));
    Gson gson = new GsonBuilder()
                    .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
                    .create();
    try (Connection connection = ConnectionFactory.createConnection(configuration);
         Admin admin = connection.getAdmin();
         BufferedReader requests = Files.newBufferedReader(Path.of(option(words, "--requests")))) {
      System.out.println("ready");
      for (String line; (line = requests.readLine()) != null;) {
        Request request = gson.fromJson(line, Request.class);
        HBaseDriver driver = new HBaseDriver(connection, request);
        double rate = 0;
        if (request.step.equals("load")) {
          driver.load(admin, Integer.parseInt(option(words, "--regions")));
        } else if (request.step.equals("settle")) {
          driver.settle(admin);
        } else {
          rate = driver.run();
        }
        System.out.println(rate);
      }
    } catch (Exception failure) {
      System.err.println("HBase's driver failed: " + failure);
      System.exit(1);
    }
    System.exit(0);
  }

  private static String option(List<String> words, String name) {
    return words.get(words.indexOf(name) + 1);
  }

  private static void check(boolean condition, String problem) {
    if (!condition)
      throw new IllegalStateException(problem);
  }

  private static byte[] hex(long bits) {
    return Bytes.toBytes(HexFormat.of().toHexDigits(bits));
  }

  private static byte[] key(long record) {
    long bits = (record ^ (record >>> 30)) * 0xBF58476D1CE4E5B9L;
    bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
    return hex(bits ^ (bits >>> 31));
  }

  private long workOnOwnTable(Worker worker, int number) throws Exception {
    try (Table table = connection.getTable(name)) {
      return worker.work(table, number);
    }
  }

  /** Runs the worker on that many threads, and adds up their results. */
  private long inParallel(int threads, Worker worker) throws Exception {
    List<Callable<Long>> tasks = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      int number = i;
      tasks.add(() -> workOnOwnTable(worker, number));
    }
    long sum = 0;
    for (Future<Long> share : THREADS.invokeAll(tasks)) {
      sum += share.get();
    }
    return sum;
  }

  private void load(Admin admin, int regions) throws Exception {
    if (admin.tableExists(name))
      return;
    TableDescriptor schema =
        TableDescriptorBuilder.newBuilder(name)
            .setSplitEnabled(false)
            .setColumnFamily(ColumnFamilyDescriptorBuilder.newBuilder(family)
                                 .setDataBlockEncoding(DataBlockEncoding.ROW_INDEX_V1)
                                 .build())
            .build();
    byte[][] splits = new byte[regions - 1][];
    for (int i = 1; i < regions; i++) splits[i - 1] = hex(Long.divideUnsigned(-1, regions) * i);
    admin.createTable(schema, splits);
    inParallel(LOAD_THREADS, this::loadShare);
  }

  private long loadShare(Table table, int number) throws IOException {
    SplittableRandom random = new SplittableRandom(number);
    List<Put> batch = new ArrayList<>();
    for (long record = number; record < request.records; record += LOAD_THREADS) {
      Put put = new Put(key(record), true);
      for (byte[] field : fields) put.addColumn(family, field, pick(values, random));
      batch.add(put);
      if (batch.size() == LOAD_BATCH_ROWS || record + LOAD_THREADS >= request.records) {
        table.put(batch);
        batch.clear();
      }
    }
    return 0;
  }

  private void settle(Admin admin) throws Exception {
    admin.flush(name);
    // A compaction that began before the flush may leave the new file out: ask until it is in.
    while (true) {
      boolean idle = admin.getCompactionState(name) == CompactionState.NONE;
      if (idle && hasOneFileEach(admin))
        break;
      if (idle)
        admin.majorCompact(name);
      Thread.sleep(500);
    }
    long rows = 0;
    try (Table table = connection.getTable(name);
         ResultScanner scanner = table.getScanner(new Scan())) {
      for (Result row : scanner) rows += row.size() == fields.length ? 1 : 0;
    }
    check(rows == request.records, name + " has " + rows + " whole rows");
  }

  private boolean hasOneFileEach(Admin admin) throws IOException {
    for (ServerName server : admin.getRegionServers()) {
      for (RegionMetrics region : admin.getRegionMetrics(server, name)) {
        if (region.getStoreFileCount() > 1)
          return false;
      }
    }
    return true;
  }

  private long sumCounters() throws IOException {
    long sum = 0;
    try (Table table = connection.getTable(name);
         ResultScanner scanner = table.getScanner(new Scan())) {
      for (Result row : scanner) sum += Bytes.toLong(row.value());
    }
    return sum;
  }

  private double run() throws Exception {
    long before = request.counters ? sumCounters() : 0;
    long start = System.nanoTime();
    long deadline = start + (long) (request.seconds * 1e9);
    long operations =
        inParallel(request.threads, (table, number) -> callUntil(deadline, table, number));
    double rate = operations * 1e9 / (System.nanoTime() - start);
    if (request.counters) {
      long growth = sumCounters() - before;
      check(growth == operations, operations + " increments added " + growth);
    }
    return rate;
  }

  private long callUntil(long deadline, Table table, int number) throws Exception {
    SplittableRandom random =
        new SplittableRandom((request.seed.longValue() << 20) + number).split();
    Object[] results = new Object[Math.max(request.inFlight / request.threads, 1)];
    List<Row> batch = new ArrayList<>();
    long operations = 0;
    do {
      batch.clear();
      while (batch.size() < results.length) batch.add(nextOperation(random));
      if (batch.size() == 1) {
        results[0] = callAlone(table, batch.get(0));
      } else {
        table.batch(batch, results);
      }
      for (int i = 0; i < results.length; i++) {
        check(!(batch.get(i) instanceof Get) || ((Result) results[i]).size() == fields.length,
            "a row is missing");
      }
      operations += results.length;
    } while (System.nanoTime() - deadline < 0);
    return operations;
  }

  private static Result callAlone(Table table, Row operation) throws IOException {
    if (operation instanceof Get get)
      return table.get(get);
    if (operation instanceof Increment increment)
      return table.increment(increment);
    table.put((Put) operation);
    return Result.EMPTY_RESULT;
  }

  private Row nextOperation(SplittableRandom random) {
    long records = request.records;
    byte[] key = key(request.zipfian ? Zipfian.choose(random, records) : random.nextLong(records));
    int percent = random.nextInt(100);
    if (percent < request.getPercent)
      return new Get(key);
    if (percent < request.getPercent + request.putPercent) {
      return new Put(key, true).addColumn(family, pick(fields, random), pick(values, random));
    }
    return new Increment(key).addColumn(family, fields[0], 1);
  }

  private static byte[] pick(byte[][] choices, SplittableRandom random) {
    return choices[random.nextInt(choices.length)];
  }
}
