import java.io.BufferedReader;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.CRC32;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellBuilderFactory;
import org.apache.hadoop.hbase.CellBuilderType;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.CompactionState;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.filter.ColumnPaginationFilter;
import org.apache.hadoop.hbase.filter.ColumnRangeFilter;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.MultipleColumnPrefixFilter;
import org.apache.hadoop.hbase.filter.SingleColumnValueFilter;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.mob.MobConstants;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hbase.thirdparty.com.google.gson.FieldNamingPolicy;
import org.apache.hbase.thirdparty.com.google.gson.Gson;
import org.apache.hbase.thirdparty.com.google.gson.GsonBuilder;

/** HBase's side of the file workloads. It does what file_driver.cc does. */
public final class FileDriver {
  private static final int FOLDER_FILES = 1000;
  private static final int CONTENT_STARTS = 1 << 16;
  private static final ExecutorService THREADS = Executors.newCachedThreadPool();

  private static final class Request {
    String step;
    String workload;
    int records;
    int valueBytes;
    int threads;
    double seconds;
    BigInteger seed;
  }

  private interface Job {
    long work(int number) throws Exception;
  }

  private interface Operation {
    void call(int caller, SplittableRandom random) throws IOException;
  }

  private final Store store;
  // Of the files that are loaded, by their size.
  private final Map<Integer, int[]> checksums = new HashMap<>();
  private boolean written;
  private Request request;
  private byte[] contents;

  private FileDriver(Store store) {
    this.store = store;
  }

  public static void main(String[] arguments) {
    List<String> words = List.of(arguments);
    Configuration configuration = HBaseConfiguration.create();
    configuration.set(HConstants.ZOOKEEPER_QUORUM, words.get(words.indexOf("--zookeeper") + 1));
    Path pipe = Path.of(words.get(words.indexOf("--requests") + 1));
    Gson gson = new GsonBuilder()
                    .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
                    .create();
    try (Connection connection = ConnectionFactory.createConnection(configuration);
         BufferedReader requests = Files.newBufferedReader(pipe)) {
      FileDriver driver = new FileDriver(new Store(connection));
      System.out.println("ready");
      for (String line; (line = requests.readLine()) != null;) {
        System.out.println(driver.answer(gson.fromJson(line, Request.class)));
      }
    } catch (Exception failure) {
      System.err.println("HBase's driver failed: " + failure);
      System.exit(1);
    }
    System.exit(0);
  }

  private static void check(boolean condition, String problem) {
    if (!condition)
      throw new IllegalStateException(problem);
  }

  private double answer(Request next) throws Exception {
    request = next;
    if (contents == null || contents.length != CONTENT_STARTS + request.valueBytes) {
      contents = new byte[CONTENT_STARTS + request.valueBytes];
      new SplittableRandom(0).nextBytes(contents);
    }
    boolean writes = request.workload.matches("file-(create|write).*");
    if (request.step.equals("run"))
      return writes ? write() : read();
    if (request.step.equals("settle")) {
      store.compact();
    } else if (!writes) {
      load();
    } else if (written) {
      store.clear();
      checksums.clear();
      written = false;
    }
    return 0;
  }

  private ByteBuffer content(int file) {
    return ByteBuffer.wrap(contents, file % CONTENT_STARTS, request.valueBytes);
  }

  private String folderName(int folder) {
    return "of-" + request.valueBytes + "-" + folder;
  }

  private static String fileName(int file) {
    return "file-" + (1_000_000_000 + file);
  }

  private long inParallel(Job job) throws Exception {
    List<Callable<Long>> tasks = new ArrayList<>();
    for (int i = 0; i < request.threads; i++) {
      int number = i;
      tasks.add(() -> job.work(number));
    }
    long sum = 0;
    for (Future<Long> share : THREADS.invokeAll(tasks)) sum += share.get();
    return sum;
  }

  private int folders() {
    return (request.records + FOLDER_FILES - 1) / FOLDER_FILES;
  }

  private void load() throws Exception {
    if (checksums.containsKey(request.valueBytes))
      return;
    written = true;
    int[] sums = new int[request.records];
    for (int folder = 0; folder < folders(); folder++) store.create(null, folderName(folder));
    inParallel(number -> {
      for (int file = number; file < sums.length; file += request.threads) {
        sums[file] = store.create(content(file), folderName(file % folders()), fileName(file));
      }
      return 0;
    });
    checksums.put(request.valueBytes, sums);
  }

  private void verify(Node node, int file) {
    check(node.size == request.valueBytes && node.crc32 == checksums.get(request.valueBytes)[file],
        "a file is not the one that was written");
  }

  private void list(int folder) throws IOException {
    int file = folder;
    for (Node node : store.list(FOLDER_FILES, folderName(folder))) {
      verify(node, file);
      file += folders();
    }
    check(file >= request.records, "a listing is short");
  }

  private double read() throws Exception {
    return measure((caller, random) -> {
      int file = random.nextInt(request.records);
      if (request.workload.equals("file-list")) {
        list(file % folders());
        return;
      }
      Node node = store.stat(folderName(file % folders()), fileName(file));
      verify(node, file);
      if (!request.workload.equals("file-stat"))
        store.read(node);
    });
  }

  private double write() throws Exception {
    written = true;
    String[] folders = new String[request.threads];
    int[] lastFiles = new int[request.threads];
    for (int caller = 0; caller < folders.length; caller++) {
      folders[caller] = "new-" + request.seed + "-" + caller;
      store.create(null, folders[caller]);
    }
    AtomicInteger files = new AtomicInteger();
    double rate = measure((caller, random) -> {
      lastFiles[caller] = files.getAndIncrement();
      store.create(content(lastFiles[caller]), folders[caller], fileName(lastFiles[caller]));
    });
    store.tidy();
    for (int caller = 0; caller < folders.length; caller++) {
      Node node = store.stat(folders[caller], fileName(lastFiles[caller]));
      check(store.read(node).equals(content(lastFiles[caller])), "a file reads back otherwise");
    }
    return rate;
  }

  private double measure(Operation operation) throws Exception {
    AtomicInteger left = new AtomicInteger(request.records - request.threads);
    long start = System.nanoTime();
    long deadline = start + (long) (request.seconds * 1e9);
    long operations = inParallel(caller -> {
      SplittableRandom random =
          new SplittableRandom((request.seed.longValue() << 20) + caller).split();
      long count = 0;
      do {
        operation.call(caller, random);
        count++;
      } while (request.seconds > 0 ? System.nanoTime() - deadline < 0 : left.getAndDecrement() > 0);
      return count;
    });
    return operations * 1e9 / (System.nanoTime() - start);
  }

  /** What these workloads need of a row's `meta` family. */
  private static final class Node {
    byte[] id;
    byte[] revision;
    boolean isFolder;
    byte[] parent;
    String name;
    long token;
    int mode;
    long size;
    int crc32;
    long cell;

    Node(Result row) {
      check(!row.isEmpty(), "a node is missing");
      id = row.getRow();
      for (Cell column : row.rawCells()) {
        ByteBuffer value = ByteBuffer.wrap(
            column.getValueArray(), column.getValueOffset(), column.getValueLength());
        if (CellUtil.matchingQualifier(column, Store.REVISION)) {
          revision = CellUtil.cloneValue(column);
        } else if (CellUtil.matchingQualifier(column, Store.TYPE)) {
          isFolder = value.get() == 1;
        } else if (CellUtil.matchingQualifier(column, Store.MODE)) {
          mode = value.getInt();
        } else if (CellUtil.matchingQualifier(column, Store.PARENT)) {
          parent = take(value, Store.GUID_BYTES);
          name = Bytes.toString(take(value, value.getInt()));
          token = value.getLong();
        } else if (CellUtil.matchingQualifier(column, Store.CURRENT)) {
          take(value, 1 + Long.BYTES);
          size = value.getLong();
          crc32 = value.getInt();
          take(value, value.getInt());
          cell = value.getLong();
        }
      }
    }

    static byte[] take(ByteBuffer from, int count) {
      byte[] bytes = new byte[count];
      from.get(bytes);
      return bytes;
    }
  }

  /**
   * One user's home, in the rows of fsstore/store and by its protocols: a path that was followed
   * before is read in one batch and then checked, and a create writes the node and commits by
   * adding the entry to its folder. Nothing here meets a rival, so a conflict is an error.
   */
  private static final class Store {
    static final int GUID_BYTES = 16;
    static final TableName TABLE = TableName.valueOf("fsstore");
    static final byte[] META = Bytes.toBytes("meta");
    static final byte[] CONTENT = Bytes.toBytes("content");
    static final byte[] FORMAT = Bytes.toBytes("format");
    static final byte[] REVISION = Bytes.toBytes("revision");
    static final byte[] TYPE = Bytes.toBytes("type");
    static final byte[] PARENT = Bytes.toBytes("parent");
    static final byte[] OWNER = Bytes.toBytes("owner");
    static final byte[] MODE = Bytes.toBytes("mode");
    static final byte[] CREATED = Bytes.toBytes("created");
    static final byte[] MODIFIED = Bytes.toBytes("modified");
    static final byte[] CURRENT = Bytes.toBytes("current");
    static final byte[] UNLINKED = Bytes.toBytes("unlinked");
    static final byte[] USER = sized("loadgen");
    static final Filter ENTRIES =
        new ColumnRangeFilter(Bytes.toBytes("/"), true, Bytes.toBytes("0"), false);
    static final byte[][] FOLDER_COLUMNS = {FORMAT, REVISION, TYPE, PARENT, OWNER, MODE, CREATED,
        MODIFIED, UNLINKED, Bytes.toBytes("shares"), Bytes.toBytes("properties"),
        Bytes.toBytes("origin"), Bytes.toBytes("pending"), Bytes.toBytes("fixed")};

    private record Place(ByteBuffer folder, String key) {}
    private record Hint(byte[] id, boolean isFolder) {}

    private final Connection connection;
    private final Admin admin;
    private final ThreadLocal<Table> tables = new ThreadLocal<>();
    private final BufferedMutator unawaited;
    private final Map<Place, Hint> hints = new ConcurrentHashMap<>();
    private final byte[] home = newGuid();

    Store(Connection connection) throws IOException {
      this.connection = connection;
      admin = connection.getAdmin();
      admin.createTable(TableDescriptorBuilder.newBuilder(TABLE)
                            .setSplitEnabled(false)
                            .setColumnFamily(family(META).setBlocksize(8 << 10).build())
                            .setColumnFamily(family(CONTENT).setMobEnabled(true).build())
                            .build(),
          new byte[][] {{0x40}, {(byte) 0x80}, {(byte) 0xC0}});
      unawaited = connection.getBufferedMutator(TABLE);
      unawaited.setWriteBufferPeriodicFlush(100);
      table().put(newNode(home, true, home, "", 0));
    }

    /** Makes a file, or with no content a folder. Returns the content's checksum. */
    int create(ByteBuffer content, String... path) throws IOException {
      String name = path[path.length - 1];
      byte[] entry = Bytes.toBytes("/" + key(name));
      Node folder = follow(Arrays.copyOf(path, path.length - 1), entry);
      check(folder.isFolder && (folder.mode & 0200) != 0, "a folder takes no files");

      byte[] id = newGuid();
      long token = ThreadLocalRandom.current().nextLong();
      Put node = newNode(id, content == null, folder.id, name, token);
      node.addColumn(META, UNLINKED, Bytes.add(new byte[] {1}, now()));
      int crc32 = content == null ? 0 : addContent(node, content);
      table().put(node);

      byte[] typeAndState = {(byte) (content == null ? 1 : 0), 0};
      Put link = new Put(folder.id)
                     .addColumn(META, entry, Bytes.add(id, Bytes.toBytes(token), typeAndState))
                     .addColumn(META, MODIFIED, now());
      SingleColumnValueFilter unchanged =
          new SingleColumnValueFilter(META, REVISION, CompareOperator.EQUAL, folder.revision);
      unchanged.setFilterIfMissing(true);
      // The first filter makes the server seek to the two columns instead of reading the folder.
      Filter condition =
          new FilterList(new MultipleColumnPrefixFilter(new byte[][] {entry, REVISION}), unchanged,
              new SingleColumnValueFilter(META, entry, CompareOperator.EQUAL, new byte[0]));
      check(
          table()
              .checkAndMutate(CheckAndMutate.newBuilder(folder.id).ifMatches(condition).build(link))
              .isSuccess(),
          "a create met a rival");
      hints.put(new Place(ByteBuffer.wrap(folder.id), key(name)), new Hint(id, content == null));
      unawaited.mutate(
          new Delete(id).addColumns(META, UNLINKED).setDurability(Durability.ASYNC_WAL));
      return crc32;
    }

    Node stat(String... path) throws IOException {
      return follow(path, null);
    }

    List<Node> list(int limit, String... path) throws IOException {
      Filter page = new FilterList(ENTRIES, new ColumnPaginationFilter(limit + 1, 0));
      Cell[] entries =
          table().get(new Get(stat(path).id).addFamily(META).setFilter(page)).rawCells();
      List<Get> gets = new ArrayList<>();
      for (int i = 0; i < Math.min(entries.length, limit); i++) {
        byte[] entry = CellUtil.cloneValue(entries[i]);
        boolean isFolder = entry[GUID_BYTES + Long.BYTES] == 1;
        gets.add(getNode(new Hint(Arrays.copyOf(entry, GUID_BYTES), isFolder)));
      }
      List<Node> nodes = new ArrayList<>();
      for (Result row : table().get(gets)) {
        Cell entry = entries[nodes.size()];
        Node node = new Node(row);
        check(
            node.token == Bytes.toLong(entry.getValueArray(), entry.getValueOffset() + GUID_BYTES),
            "a node has moved");
        nodes.add(node);
      }
      return nodes;
    }

    ByteBuffer read(Node file) throws IOException {
      Get get = new Get(file.id).addColumn(CONTENT, cellName(file.cell));
      get.setAttribute(MobConstants.MOB_CACHE_BLOCKS, Bytes.toBytes(true));
      Cell cell = table().get(get).rawCells()[0];
      ByteBuffer content =
          ByteBuffer.wrap(cell.getValueArray(), cell.getValueOffset(), cell.getValueLength());
      check(content.remaining() == file.size && crc32(content) == file.crc32, "a file is damaged");
      return content;
    }

    void compact() throws IOException, InterruptedException {
      unawaited.flush();
      admin.flush(TABLE);
      admin.majorCompact(TABLE);
      do {
        Thread.sleep(200);
      } while (admin.getCompactionState(TABLE) != CompactionState.NONE);
    }

    /** Sends the unawaited writes, and has the master delete the files that it has archived. */
    void tidy() throws IOException {
      unawaited.flush();
      admin.runCleanerChore();
    }

    void clear() throws IOException {
      unawaited.flush();
      admin.disableTable(TABLE);
      admin.truncateTable(TABLE, true);
      connection.clearRegionLocationCache();
      hints.clear();
      table().put(newNode(home, true, home, "", 0));
      tidy();
    }

    /** Returns the path's last node, which must lack the column `freeEntry` if that is given. */
    private Node follow(String[] path, byte[] freeEntry) throws IOException {
      List<Get> gets = new ArrayList<>();
      Hint hint = new Hint(home, true);
      gets.add(getNode(hint));
      for (String name : path) {
        hint = hints.get(new Place(ByteBuffer.wrap(hint.id), key(name)));
        gets.add(getNode(hint));
      }
      if (freeEntry != null)
        gets.get(path.length).addColumn(META, freeEntry);
      Result[] rows = table().get(gets);
      Node node = new Node(rows[0]);
      for (int i = 0; i < path.length; i++) {
        Node child = new Node(rows[i + 1]);
        check((node.mode & 0400) != 0 && Arrays.equals(child.parent, node.id)
                && key(child.name).equals(key(path[i])),
            "a path leads nowhere");
        node = child;
      }
      check(freeEntry == null || !rows[path.length].containsColumn(META, freeEntry),
          "a name is taken");
      return node;
    }

    /** A whole family is the quickest to read, but a folder's has its entries too. */
    private static Get getNode(Hint hint) {
      Get get = new Get(hint.id);
      if (!hint.isFolder)
        return get.addFamily(META);
      for (byte[] column : FOLDER_COLUMNS) get.addColumn(META, column);
      return get;
    }

    private static Put newNode(
        byte[] id, boolean isFolder, byte[] folder, String name, long token) {
      byte[] now = now();
      return new Put(id, true)
          .addColumn(META, FORMAT, new byte[] {'2'})
          .addColumn(META, REVISION, Bytes.toBytes(0L))
          .addColumn(META, TYPE, new byte[] {(byte) (isFolder ? 1 : 0)})
          .addColumn(META, PARENT, Bytes.add(folder, sized(name), Bytes.toBytes(token)))
          .addColumn(META, OWNER, USER)
          .addColumn(META, MODE, Bytes.toBytes(isFolder ? 0755 : 0644))
          .addColumn(META, CREATED, now)
          .addColumn(META, MODIFIED, now);
    }

    private static int addContent(Put node, ByteBuffer content) throws IOException {
      long etag = ThreadLocalRandom.current().nextLong();
      int crc32 = crc32(content);
      ByteBuffer current = ByteBuffer.allocate(2 + 3 * Long.BYTES + Integer.BYTES + USER.length);
      current.put((byte) 1).putLong(etag).putLong(content.remaining()).putInt(crc32);
      current.put(USER).putLong(etag).put((byte) 0);
      node.addColumn(META, CURRENT, current.array());
      node.add(CellBuilderFactory.create(CellBuilderType.SHALLOW_COPY)
                   .setRow(node.getRow())
                   .setFamily(CONTENT)
                   .setQualifier(cellName(etag))
                   .setTimestamp(HConstants.LATEST_TIMESTAMP)
                   .setType(Cell.Type.Put)
                   .setValue(content.array(), content.position(), content.remaining())
                   .build());
      return crc32;
    }

    private Table table() throws IOException {
      if (tables.get() == null)
        tables.set(connection.getTable(TABLE));
      return tables.get();
    }

    private static ColumnFamilyDescriptorBuilder family(byte[] name) {
      return ColumnFamilyDescriptorBuilder.newBuilder(name).setDataBlockEncoding(
          DataBlockEncoding.ROW_INDEX_V1);
    }

    private static String key(String name) {
      return Normalizer.normalize(name, Normalizer.Form.NFC);
    }

    private static byte[] cellName(long cell) {
      return Bytes.toBytes(HexFormat.of().toHexDigits(cell));
    }

    private static int crc32(ByteBuffer content) {
      CRC32 crc = new CRC32();
      crc.update(content.duplicate());
      return (int) crc.getValue();
    }

    private static byte[] newGuid() {
      byte[] id = new byte[GUID_BYTES];
      ThreadLocalRandom.current().nextBytes(id);
      return id;
    }

    private static byte[] sized(String text) {
      byte[] bytes = Bytes.toBytes(text);
      return Bytes.add(Bytes.toBytes(bytes.length), bytes);
    }

    private static byte[] now() {
      Instant now = Instant.now();
      return ByteBuffer.allocate(12).putLong(now.getEpochSecond()).putInt(now.getNano()).array();
    }
  }
}
