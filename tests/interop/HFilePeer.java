import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.KeyValueUtil;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.io.hfile.BloomFilterMetrics;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.io.hfile.HFileScanner;
import org.apache.hadoop.hbase.nio.ByteBuff;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.regionserver.HStoreFile;
import org.apache.hadoop.hbase.regionserver.StoreFileInfo;
import org.apache.hadoop.hbase.regionserver.StoreFileReader;
import org.apache.hadoop.hbase.regionserver.StoreFileWriter;
import org.apache.hadoop.hbase.regionserver.TimeRangeTracker;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.ChecksumType;

/**
 * HBase's side of hfile_interop_test.cc. Usage: HFilePeer FOLDER
 *
 * <p>Each line of FOLDER/cases is a Case. NAME.cells lists its cells, each after its sequence
 * number (8) and length (4). This checks that HBase finds just those in NAME, then writes them
 * to NAME.hbase. It fails at the first disagreement.
 */
public final class HFilePeer {
  private record Case(String name, DataBlockEncoding encoding, Compression.Algorithm compression,
      BloomType bloom, boolean tags, boolean sequences, int blockBytes, int minIndexLevels,
      ChecksumType checksum) {
    static Case parse(String line) {
      String[] words = line.split(" ");
      return new Case(words[0], DataBlockEncoding.valueOf(words[1]),
          Compression.Algorithm.valueOf(words[2]), BloomType.valueOf(words[3]),
          words[4].equals("1"), words[5].equals("1"), Integer.parseInt(words[6]),
          Integer.parseInt(words[7]), ChecksumType.valueOf(words[8]));
    }
  }

  private static final int ABSENT_ROWS = 200;

  private final Configuration conf;
  private final FileSystem fs;
  private final String stem;
  private final Case spec;
  private final List<KeyValue> cells = new ArrayList<>();

  public static void main(String[] args) throws Exception {
    Configuration conf = HBaseConfiguration.create();
    conf.setInt("hfile.index.block.max.size", 200);
    conf.setInt("hfile.index.block.min.entries", 3);
    conf.setInt("io.storefile.bloom.block.size", 128);
    conf.setInt("RowPrefixBloomFilter.prefix_length", 3);

    for (String line : Files.readAllLines(Paths.get(args[0], "cases"))) {
      try {
        HFilePeer peer = new HFilePeer(conf, args[0], Case.parse(line));
        peer.checkStoasFile();
        peer.writeOwnFile();
      } catch (Exception e) {
        throw new IOException("in the case " + line, e);
      }
    }
  }

  private HFilePeer(Configuration conf, String folder, Case spec) throws IOException {
    this.conf = conf;
    this.fs = new Path("file:///").getFileSystem(conf);
    this.stem = folder + "/" + spec.name;
    this.spec = spec;
    ByteBuffer in = ByteBuffer.wrap(Files.readAllBytes(Paths.get(stem + ".cells")));
    while (in.hasRemaining()) {
      long sequence = in.getLong();
      byte[] bytes = new byte[in.getInt()];
      in.get(bytes);
      KeyValue cell = new KeyValue(bytes, 0, bytes.length);
      cell.setSequenceId(sequence);
      cells.add(cell);
    }
  }

  private void checkStoasFile() throws Exception {
    HStoreFile file =
        new HStoreFile(StoreFileInfo.createStoreFileInfoForHFile(conf, fs, new Path(stem), true),
            spec.bloom, CacheConfig.DISABLED, new BloomFilterMetrics());
    file.initReader();
    StoreFileReader reader = file.getReader();
    expect(reader.getEntries() == cells.size(), "count of cells", reader.getEntries());
    checkMetaBlock(reader);
    checkScan(reader);
    if (!cells.isEmpty()) {
      checkFileInfo(file);
      checkIndex(reader);
      checkBloomFilter(reader);
    }
    file.closeStoreFile(true);
  }

  private void checkMetaBlock(StoreFileReader reader) throws IOException {
    ByteBuff block = reader.getHFileReader().getMetaBlock("case", false).getBufferWithoutHeader();
    String name = Bytes.toString(block.toBytes(block.position(), block.remaining()));
    expect(name.equals(spec.name), "meta block", name);
  }

  private void checkScan(StoreFileReader reader) throws IOException {
    try (HFileScanner scanner = newScanner(reader)) {
      boolean more = scanner.seekTo();
      for (KeyValue cell : cells) {
        expect(more && same(scanner.getCell(), cell), "scan", cell);
        more = scanner.next();
      }
      expect(!more, "end of the scan", cells.size());
    }
  }

  private void checkFileInfo(HStoreFile file) {
    StoreFileReader reader = file.getReader();
    TimeRangeTracker stamps = TimeRangeTracker.create(TimeRangeTracker.Type.NON_SYNC);
    cells.forEach(stamps::includeTimestamp);
    long sequence = cells.stream().mapToLong(KeyValue::getSequenceId).max().getAsLong();
    long familyMarkers =
        cells.stream()
            .filter(
                c -> PrivateCellUtil.isDeleteFamily(c) || PrivateCellUtil.isDeleteFamilyVersion(c))
            .count();
    expect(file.getMinimumTimestamp().getAsLong() == stamps.getMin(), "oldest timestamp", stamps);
    expect(file.getMaximumTimestamp().getAsLong() == stamps.getMax(), "newest timestamp", stamps);
    expect(file.getMaxSequenceId() == sequence, "sequence number", sequence);
    expect(reader.getDeleteFamilyCnt() == familyMarkers, "family markers", familyMarkers);
    expect(sameKey(file.getFirstKey().get(), cells.get(0)), "first key", file.getFirstKey());
    expect(sameKey(file.getLastKey().get(), cells.get(cells.size() - 1)), "last key",
        file.getLastKey());
    expect(reader.getHFileReader().getDataBlockEncoding() == spec.encoding, "encoding", spec);
    expect(reader.getHFileReader().getTrailer().getCompressionCodec() == spec.compression,
        "compression", spec);
  }

  private void checkIndex(StoreFileReader reader) throws IOException {
    int levels = reader.getHFileReader().getTrailer().getNumDataIndexLevels();
    expect(levels >= spec.minIndexLevels, "levels of the index", levels);
    Cell middle = reader.midKey().get();
    long below = cells.stream().filter(c -> reader.getComparator().compare(c, middle) < 0).count();
    boolean manyBlocks = spec.minIndexLevels > 1;
    expect(
        !manyBlocks || Math.abs(2 * below - cells.size()) < cells.size() / 2, "middle key", below);

    try (HFileScanner scanner = newScanner(reader)) {
      KeyValue previous = null;
      for (KeyValue cell : cells) {
        // With its sequence number, a cell would sort before its own key in the index.
        Cell key = new KeyValue.KeyOnlyKeyValue(cell.getKey());
        expect(scanner.seekTo(key) == 0 && sameKey(scanner.getCell(), cell), "seek", cell);
        if (previous != null && !CellUtil.matchingRows(previous, cell)) {
          expect(scanner.seekBefore(PrivateCellUtil.createFirstOnRow(cell))
                  && sameKey(scanner.getCell(), previous),
              "seek before", cell);
        }
        previous = cell;
      }
    }
  }

  private void checkBloomFilter(StoreFileReader reader) throws ReflectiveOperationException {
    expect(reader.getBloomFilterType() == spec.bloom, "Bloom type", reader.getBloomFilterType());
    for (KeyValue cell : cells) {
      expect(passesBloomFilter(reader, CellUtil.cloneRow(cell), CellUtil.cloneQualifier(cell)),
          "Bloom filter", cell);
    }
    // HBase passes everything through a filter that it cannot read.
    int passed = 0;
    for (int i = 0; i < ABSENT_ROWS; i++) {
      byte[] absent = {CellUtil.cloneRow(cells.get(i % cells.size()))[0], 'x', (byte) i};
      passed += passesBloomFilter(reader, absent, absent) ? 1 : 0;
    }
    expect(spec.bloom == BloomType.NONE || passed < ABSENT_ROWS / 2, "false positives", passed);
  }

  private void writeOwnFile() throws IOException {
    HFileContextBuilder context = new HFileContextBuilder()
                                      .withDataBlockEncoding(spec.encoding)
                                      .withCompression(spec.compression)
                                      .withIncludesTags(spec.tags)
                                      .withIncludesMvcc(spec.sequences)
                                      .withBlockSize(spec.blockBytes)
                                      .withChecksumType(spec.checksum);
    StoreFileWriter writer = new StoreFileWriter.Builder(conf, CacheConfig.DISABLED, fs)
                                 .withFilePath(new Path(stem + ".hbase"))
                                 .withBloomType(spec.bloom)
                                 .withMaxKeyCount(cells.size())
                                 .withFileContext(context.build())
                                 .build();
    for (KeyValue cell : cells) {
      writer.append(cell);
    }
    writer.appendMetadata(cells.size(), false);
    writer.close();
  }

  private HFileScanner newScanner(StoreFileReader reader) {
    return reader.getHFileReader().getScanner(conf, /* cacheBlocks= */ false, /* pread= */ true);
  }

  /** Asks what a region server asks before a Get of one column. */
  private static boolean passesBloomFilter(StoreFileReader reader, byte[] row, byte[] qualifier)
      throws ReflectiveOperationException {
    Method method =
        StoreFileReader.class.getDeclaredMethod("passesBloomFilter", Scan.class, SortedSet.class);
    method.setAccessible(true);
    SortedSet<byte[]> columns = new TreeSet<>(Bytes.BYTES_COMPARATOR);
    columns.add(qualifier);
    return (Boolean) method.invoke(reader, new Scan(new Get(row)), columns);
  }

  private static boolean sameKey(Cell actual, KeyValue expected) {
    return Arrays.equals(
        PrivateCellUtil.getCellKeySerializedAsKeyValueKey(actual), expected.getKey());
  }

  private static boolean same(Cell actual, KeyValue expected) {
    KeyValue copy = KeyValueUtil.copyToNewKeyValue(actual);
    return Arrays.equals(copy.getBuffer(), expected.getBuffer())
        && copy.getSequenceId() == expected.getSequenceId();
  }

  private static void expect(boolean holds, String what, Object detail) {
    if (!holds) {
      throw new IllegalStateException("wrong " + what + ": " + detail);
    }
  }
}
