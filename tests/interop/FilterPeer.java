import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.filter.*;
import org.apache.hadoop.hbase.util.Pair;

/**
 * HBase's side of filter_interop_test.cc. Usage: FilterPeer ZOOKEEPER SEED READS FILE
 *
 * <p>Fills a table at random, asks random filtered reads of it, and writes both to FILE, with
 * HBase's answers. A line is a kind and its fields, with C's escapes and tabs between them. Strings
 * here are bytes, one to a char.
 */
public final class FilterPeer {
  private static final List<String> FAMILIES = List.of("f", "g", "h");
  private static final List<String> SPLIT_KEYS = List.of("b", "c");
  private static final String KEY_BYTES = "abc\377";
  private static final List<String> QUALIFIERS =
      List.of("", "a", "aa", "ab", "b", "b'", "ba", "c", "n", "\377");
  // Among them are a small and a capital e-acute in UTF-8, and broken UTF-8.
  private static final List<String> VALUES = List.of("", "a", "A", "ab", "b", "b'", "ba", "a\n",
      "a\nb", "\303\251", "\303\211", "a\377", "\342\202b", "\355\240\200", "\0", "\3");
  private static final List<String> PATTERNS = List.of("a", "^a", "a$", "^b$", "^.$", "^..$", "a.b",
      "^$", "[^a]", "b|^A", "\\s", "\\p{Upper}", "^\\w+\\z", "\\xFF");

  // What one filter of a tree is, as far as HBase's faults go.
  private enum Tag {
    ROW_KEY,
    SEEKS_ROWS,
    SEEKS_COLUMNS,
    WATCHES_CELLS,
    JUDGES_ROWS,
    DROPS_NO_ROW,
    NOT_IN_REVERSE,
    PAGE,
    COLUMN_COUNT,
    STOP,
    AND,
    OR,
    SKIP,
    WHILE
  }

  private record Tree(String text, Filter filter, Set<Tag> tags, List<Tree> children) {
    Tree(String text, Filter filter, Tag... tags) {
      this(text, filter, Set.of(tags), List.of());
    }

    boolean has(Predicate<Tree> test) {
      return test.test(this) || children.stream().anyMatch(child -> child.has(test));
    }

    boolean has(Tag... any) {
      return has(tree -> Stream.of(any).anyMatch(tree.tags::contains));
    }

    boolean hasBelow(Tag parent, Predicate<Tree> test) {
      return has(tree -> tree.tags.contains(parent) && tree.children.stream().anyMatch(test));
    }

    // Whether one member of a list has `a`, and another `b`.
    boolean joins(Tag list, Predicate<Tree> a, Predicate<Tree> b) {
      return has(tree
          -> tree.tags.contains(list)
              && tree.children.stream().anyMatch(
                  x -> a.test(x) && tree.children.stream().anyMatch(y -> x != y && b.test(y))));
    }
  }

  private record Comparison(
      String op, CompareOperator operator, String comparator, ByteArrayComparable extension) {
    String text() {
      return op + ", " + quote(comparator);
    }
  }

  private enum Kind { GET, FORWARD, REVERSE }

  private record Read(Kind kind, String start, String stop, int versions, long from, long to,
      List<String> columns, Tree tree) {
    boolean spansRegions() {
      return kind != Kind.GET
          && SPLIT_KEYS.stream().anyMatch(
              key -> start.compareTo(key) < 0 && (stop.isEmpty() || key.compareTo(stop) < 0));
    }

    boolean spansFamilies() {
      return columns.stream().map(column -> column.charAt(0)).distinct().count() != 1;
    }
  }

  private static Predicate<Tree> with(Tag... any) {
    return tree -> tree.has(any);
  }

  // The faults that docs/filters.md lists.
  private boolean meetsFault(Read read) {
    Tree tree = read.tree;
    boolean reverse = read.kind == Kind.REVERSE;
    boolean inventsRow = read.kind == Kind.FORWARD && !rows.contains(read.start)
        && read.columns.stream().anyMatch(column -> column.contains(":"));
    Predicate<Tree> watchesKeys = part -> part.hasBelow(Tag.WHILE, with(Tag.ROW_KEY));
    return reverse && tree.has(Tag.NOT_IN_REVERSE)
        || reverse && tree.hasBelow(Tag.OR, with(Tag.SEEKS_COLUMNS))
        || reverse && tree.joins(Tag.AND, with(Tag.SEEKS_COLUMNS), with(Tag.WATCHES_CELLS))
        || reverse && tree.hasBelow(Tag.WHILE, with(Tag.SEEKS_ROWS, Tag.STOP))
        || tree.hasBelow(Tag.SKIP, with(Tag.ROW_KEY))
        || tree.joins(Tag.OR, with(Tag.DROPS_NO_ROW).or(watchesKeys), with(Tag.JUDGES_ROWS))
        || inventsRow && (tree.has(Tag.SEEKS_ROWS) || watchesKeys.test(tree))
        || tree.has(Tag.WHILE) && read.spansRegions()
        || tree.joins(Tag.AND, with(Tag.PAGE), with(Tag.JUDGES_ROWS)) && read.spansRegions()
        || tree.has(Tag.COLUMN_COUNT) && read.kind != Kind.GET && read.spansFamilies();
  }

  private final Random random;
  private final Table table;
  private final PrintWriter out;
  private final List<String> rows = new ArrayList<>();

  private FilterPeer(long seed, Table table, PrintWriter out) {
    this.random = new Random(seed);
    this.table = table;
    this.out = out;
  }

  public static void main(String[] args) throws IOException {
    Configuration configuration = HBaseConfiguration.create();
    configuration.set("hbase.zookeeper.quorum", args[0]);
    // A read that HBase fails would fail again.
    Configuration impatient = new Configuration(configuration);
    impatient.setInt("hbase.client.retries.number", 0);
    TableName name = TableName.valueOf("filters" + args[1]);
    try (Connection connection = ConnectionFactory.createConnection(configuration);
         Connection reads = ConnectionFactory.createConnection(impatient);
         Admin admin = connection.getAdmin(); Table table = reads.getTable(name);
         PrintWriter out = new PrintWriter(Files.newBufferedWriter(Path.of(args[3])))) {
      TableDescriptorBuilder schema = TableDescriptorBuilder.newBuilder(name);
      for (String family : FAMILIES) {
        schema.setColumnFamily(
            ColumnFamilyDescriptorBuilder.newBuilder(bytes(family)).setMaxVersions(4).build());
      }
      admin.createTable(
          schema.build(), SPLIT_KEYS.stream().map(FilterPeer::bytes).toArray(byte[][] ::new));
      FilterPeer peer = new FilterPeer(Long.parseLong(args[1]), table, out);
      peer.fill(admin);
      int count = Integer.parseInt(args[2]);
      int failed = 0;
      for (int i = 0; i < count; i++) failed += peer.ask(peer.read()) ? 0 : 1;
      if (failed > count / 100)
        throw new IOException("HBase failed on " + failed + " reads");
    }
  }

  // Each row has cells in a file and cells in memory. Column n holds counters. The empty
  // qualifier has one version, as HBase would count each as a column.
  private void fill(Admin admin) throws IOException {
    rows.addAll(new TreeSet<>(several(60, 60, () -> key(3, 4))));
    for (List<Integer> times : List.of(List.of(1, 3), List.of(2, 4))) {
      admin.flush(table.getName());
      line("flush");
      for (String row : rows) {
        Put put = new Put(bytes(row));
        for (String column : new TreeSet<>(several(1, 14, this::column))) {
          boolean unnamed = column.endsWith(":");
          for (int time : new TreeSet<>(several(1, 2, () -> unnamed ? 2 : pick(times)))) {
            String value = column.endsWith(":n") ? counter(random.nextInt(5) - 2) : pick(VALUES);
            put.addColumn(family(column), qualifier(column), time, bytes(value));
            line("put", row, column, time, value);
          }
        }
        table.put(put);
      }
    }
  }

  private Read read() {
    while (true) {
      Kind kind = pick(List.of(Kind.GET, Kind.FORWARD, Kind.FORWARD, Kind.REVERSE, Kind.REVERSE));
      String start = kind == Kind.GET || random.nextInt(4) == 0 ? pick(rows) : key(0, 2);
      String stop = kind == Kind.GET ? "" : key(0, 2);
      if (!stop.isEmpty() && start.compareTo(stop) >= 0)
        continue;
      boolean timed = random.nextInt(5) == 0;
      Read read =
          new Read(kind, start, stop, pick(List.of(1, 1, 2, 9)), timed ? random.nextInt(3) : 0,
              timed ? 3 + random.nextInt(2) : Long.MAX_VALUE, columns(), tree(random.nextInt(4)));
      if (!meetsFault(read))
        return read;
    }
  }

  // For each family: none of it, all of it, or some columns. No choice at all means everything.
  private List<String> columns() {
    List<String> columns = new ArrayList<>();
    if (random.nextBoolean())
      return columns;
    for (String family : FAMILIES) {
      int choice = random.nextInt(3);
      if (choice == 1)
        columns.add(family);
      if (choice == 2)
        columns.addAll(several(1, 5, () -> family + ":" + pick(QUALIFIERS)));
    }
    return columns;
  }

  // Returns false, and writes nothing, if HBase throws.
  private boolean ask(Read read) throws IOException {
    Scan scan = new Scan().setLoadColumnFamiliesOnDemand(false);
    switch (read.kind) {
      case GET -> scan.withStartRow(bytes(read.start)).withStopRow(bytes(read.start), true);
      case FORWARD -> scan.withStartRow(bytes(read.start)).withStopRow(bytes(read.stop));
      case REVERSE -> scan.setReversed(true)
          .withStartRow(bytes(read.stop), read.stop.isEmpty())
          .withStopRow(bytes(read.start), true);
    }
    scan.readVersions(read.versions).setTimeRange(read.from, read.to).setFilter(read.tree.filter);
    for (String column : read.columns) {
          if (column.contains(":")) {
            scan.addColumn(family(column), qualifier(column));
          } else {
            scan.addFamily(bytes(column));
          }
        }
        StringBuilder answer = new StringBuilder();
        try (ResultScanner results = table.getScanner(scan)) {
          for (Result result; (result = results.next()) != null;) {
            for (Cell cell : result.rawCells()) {
              answer.append(String.format("%s %s:%s %d %s;", string(CellUtil.cloneRow(cell)),
                  string(CellUtil.cloneFamily(cell)), string(CellUtil.cloneQualifier(cell)),
                  cell.getTimestamp(), string(CellUtil.cloneValue(cell))));
            }
          }
        } catch (IOException e) {
          System.err.println("HBase failed on " + escape(read.tree.text));
          return false;
        }
        line(read.kind, read.start, read.stop, read.versions, read.from, read.to,
            String.join(" ", read.columns), read.tree.text, answer);
        return true;
    }

    private Tree tree(int depth) {
      if (depth == 0)
        return leaf();
      int choice = random.nextInt(10);
      if (choice < 2) {
        Tree child = tree(random.nextInt(depth));
        Tag tag = choice == 0 ? Tag.SKIP : Tag.WHILE;
        return new Tree(tag + " " + child.text,
            choice == 0 ? new SkipFilter(child.filter) : new WhileMatchFilter(child.filter),
            Set.of(tag, Tag.WATCHES_CELLS, Tag.JUDGES_ROWS), List.of(child));
      }
      boolean all = choice < 6;
      int size = pick(List.of(0, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 4));
      List<Tree> members = several(size, size, () -> tree(random.nextInt(depth)));
      Tag tag = all ? Tag.AND : Tag.OR;
      String opening = size > 1 ? "(" : all ? "AllOf(" : "AnyOf(";
      return new Tree(members.stream()
                          .map(Tree::text)
                          .collect(Collectors.joining(" " + tag + " ", opening, ")")),
          new FilterList(
              all ? FilterList.Operator.MUST_PASS_ALL : FilterList.Operator.MUST_PASS_ONE,
              members.stream().map(Tree::filter).toList()),
          Set.of(tag), members);
    }

    private Tree leaf() {
      return switch (random.nextInt(23)) {
      case 0, 1 -> rowFilter();
      case 2 -> prefix();
      case 3 -> parsed(
          call("InclusiveStopFilter", quote(key(1, 3))), Tag.ROW_KEY, Tag.STOP, Tag.DROPS_NO_ROW);
      case 4 -> multiRowRange();
      case 5 -> fuzzyRow();
      case 6 -> randomRow();
      case 7 -> parsed(call("PageFilter", random.nextInt(6)), Tag.PAGE, Tag.JUDGES_ROWS);
      case 8 -> parsed(call("FamilyFilter", comparison(() -> pick(FAMILIES)).text()));
      case 9 -> parsed(call("QualifierFilter", comparison(() -> pick(QUALIFIERS)).text()));
      case 10 -> parsed(call("ColumnPrefixFilter", someQualifier()), Tag.SEEKS_COLUMNS);
      case 11 -> multipleColumnPrefix();
      case 12 -> columnRange();
      case 13 -> parsed("FirstKeyOnlyFilter()", Tag.WATCHES_CELLS);
      case 14 -> pagination();
      case 15 -> parsed(call("ColumnCountGetFilter", random.nextInt(12)), Tag.WATCHES_CELLS,
          Tag.COLUMN_COUNT);
      case 16 -> valueFilter();
      case 17 -> parsed(call("TimestampsFilter", several(0, 3, () -> random.nextInt(6)).toArray()));
      case 18 -> parsed(call("KeyOnlyFilter", random.nextBoolean()));
      default -> columnTest();
    };
  }

  private Tree rowFilter() {
    return parsed(call("RowFilter", comparison(() -> key(1, 3)).text()), Tag.ROW_KEY);
  }

  private Tree prefix() {
    String prefix = key(1, 3);
    String text = call("PrefixFilter", quote(prefix));
    return prefix.endsWith("\377")
        ? parsed(text, Tag.ROW_KEY, Tag.SEEKS_ROWS, Tag.NOT_IN_REVERSE)
        :
        parsed(text, Tag.ROW_KEY, Tag.SEEKS_ROWS);
      }

      private Tree multiRowRange() {
      List<MultiRowRangeFilter.RowRange> ranges = new ArrayList<>();
      List<Object> arguments = new ArrayList<>();
      for (int count = 1 + random.nextInt(3); ranges.size() < count;) {
        String start = key(0, 3);
        String stop = key(0, 3);
        if (!stop.isEmpty() && start.compareTo(stop) >= 0)
          continue;
        boolean withStart = random.nextBoolean();
        boolean withStop = random.nextBoolean();
        ranges.add(
            new MultiRowRangeFilter.RowRange(bytes(start), withStart, bytes(stop), withStop));
        arguments.addAll(List.of(quote(start), withStart, quote(stop), withStop));
      }
      Set<Tag> tags = EnumSet.of(Tag.ROW_KEY, Tag.SEEKS_ROWS, Tag.DROPS_NO_ROW);
      if (ranges.size() > 1 && ranges.stream().anyMatch(range -> range.getStopRow().length == 0)) {
        tags.add(Tag.NOT_IN_REVERSE);
      }
      return new Tree(call("MultiRowRangeFilter", arguments.toArray()),
          new MultiRowRangeFilter(ranges), tags, List.of());
      }

      // No key is longer than a row.
      private Tree fuzzyRow() {
      List<Pair<byte[], byte[]>> keys = new ArrayList<>();
      List<Object> arguments = new ArrayList<>();
      for (String key : several(1, 2, () -> key(1, 3))) {
        String mask =
            String.join("", several(key.length(), key.length(), () -> "" + random.nextInt(2)));
        keys.add(new Pair<>(bytes(key), bytes(mask.replace('0', '\0').replace('1', '\1'))));
        arguments.addAll(List.of(quote(key), quote(mask)));
      }
      return new Tree(call("FuzzyRowFilter", arguments.toArray()), new FuzzyRowFilter(keys),
          Tag.ROW_KEY, Tag.SEEKS_ROWS, Tag.DROPS_NO_ROW, Tag.NOT_IN_REVERSE);
      }

      private Tree randomRow() {
      int chance = random.nextInt(2);
      return new Tree(call("RandomRowFilter", chance), new RandomRowFilter(chance), Tag.ROW_KEY);
      }

      // No prefix starts with another.
      private Tree multipleColumnPrefix() {
      List<String> chosen = several(0, 3, () -> pick(QUALIFIERS));
      Stream<String> prefixes = chosen.stream().distinct().filter(
          prefix -> chosen.stream().noneMatch(x -> !x.equals(prefix) && x.startsWith(prefix)));
      return parsed(call("MultipleColumnPrefixFilter", prefixes.map(FilterPeer::quote).toArray()),
          Tag.SEEKS_COLUMNS);
      }

      private Tree columnRange() {
      return parsed(call("ColumnRangeFilter", someQualifier(), random.nextBoolean(),
                        someQualifier(), random.nextBoolean()),
          Tag.SEEKS_COLUMNS);
      }

      private Tree pagination() {
      int limit = random.nextInt(6);
      if (random.nextInt(3) > 0) {
        return parsed(call("ColumnPaginationFilter", limit, random.nextInt(5)), Tag.WATCHES_CELLS);
      }
      String first = pick(QUALIFIERS);
      return new Tree(call("ColumnPaginationFilter", limit, quote(first)),
          new ColumnPaginationFilter(limit, bytes(first)), Tag.WATCHES_CELLS, Tag.SEEKS_COLUMNS);
      }

      private Tree valueFilter() {
      if (random.nextBoolean()) {
        return parsed(call("ValueFilter", comparison(() -> pick(VALUES)).text()));
      }
      Comparison test = extendedComparison(false);
      return new Tree(
          call("ValueFilter", test.text()), new ValueFilter(test.operator, test.extension));
      }

      private Tree columnTest() {
      String column = column();
      String name = quote(string(family(column))) + ", " + quote(string(qualifier(column)));
      if (column.endsWith(":n")) {
        Comparison test = extendedComparison(true);
        return new Tree(call("ColumnValueFilter", name, test.text()),
            new ColumnValueFilter(family(column), qualifier(column), test.operator, test.extension),
            Tag.WATCHES_CELLS);
      }
      String test = comparison(() -> pick(VALUES)).text();
      boolean flag = random.nextBoolean();
      return switch (random.nextInt(7)) {
      case 0 -> parsed(call("ColumnValueFilter", name, test), Tag.WATCHES_CELLS);
      case 1 -> parsed(call("DependentColumnFilter", name, flag), Tag.WATCHES_CELLS);
      case 2 -> parsed(call("DependentColumnFilter", name, flag, test), Tag.WATCHES_CELLS);
      default -> parsed(call(pick(List.of("SingleColumnValueFilter",
          "SingleColumnValueExcludeFilter")), name, test, flag, random.nextBoolean()),
          Tag.WATCHES_CELLS, Tag.JUDGES_ROWS);
    };
  }

  // One that HBase's language can say.
  private Comparison comparison(Supplier<String> operand) {
    return switch (random.nextInt(7)) {
      case 0 -> search("substring:" + operand.get(), null);
      case 1 -> search(pick(List.of("regexstring:", "regexstringnocase:")) + pick(PATTERNS), null);
      case 2, 3 -> ordering("binaryprefix:" + operand.get(), null);
      default -> ordering("binary:" + operand.get(), null);
    };
  }

  private Comparison extendedComparison(boolean onCounters) {
    if (onCounters) {
      int number = random.nextInt(5) - 2;
      return ordering("long:" + number, new LongComparator(number));
    }
    int choice = random.nextInt(6);
    if (choice == 0) return ordering("null:", new NullComparator());
    if (choice < 3) {
      BitComparator.BitwiseOp op = pick(Arrays.asList(BitComparator.BitwiseOp.values()));
      String bits = pick(VALUES);
      return ordering(
          "bit" + op.name().toLowerCase() + ":" + bits, new BitComparator(bytes(bits), op));
    }
    String pattern = pick(PATTERNS);
    // With the flag m, Java finds no empty line at the end of a text.
    String flags = pick(pattern.equals("^$") ? List.of("", "b") : List.of("", "m", "ms", "b", "sb"));
        RegexStringComparator regex = new RegexStringComparator(pattern,
            (flags.contains("m") ? Pattern.MULTILINE : 0)
                | (flags.contains("s") ? Pattern.DOTALL : 0));
        if (flags.contains("b"))
          regex.setCharset(ISO_8859_1);
        return search("regex/" + flags + ":" + pattern, regex);
      }

      private Comparison search(String comparator, ByteArrayComparable extension) {
      return compare(pick(List.of("=", "!=")), comparator, extension);
      }

      private Comparison ordering(String comparator, ByteArrayComparable extension) {
      return compare(pick(List.of("<", "<=", "=", "!=", ">=", ">")), comparator, extension);
      }

      private static Comparison compare(
          String op, String comparator, ByteArrayComparable extension) {
      return new Comparison(
          op, ParseFilter.createCompareOperator(bytes(op)), comparator, extension);
      }

      // HBase builds the filter from the same text that Stoa gets.
      private static Tree parsed(String text, Tag... tags) {
      try {
        return new Tree(text, new ParseFilter().parseFilterString(bytes(text)), tags);
      } catch (IOException | IllegalArgumentException e) {
        throw new IllegalArgumentException(text, e);
      }
      }

      private static String call(String name, Object... arguments) {
      return Stream.of(arguments)
          .map(String::valueOf)
          .collect(Collectors.joining(", ", name + "(", ")"));
      }

      private static String quote(String bytes) {
      return "'" + bytes.replace("'", "''") + "'";
      }

      private String someQualifier() {
      return quote(pick(QUALIFIERS));
      }

      private String column() {
      return pick(FAMILIES) + ":" + pick(QUALIFIERS);
      }

      private static byte[] family(String column) {
      return bytes(column.substring(0, 1));
      }

      private static byte[] qualifier(String column) {
      return bytes(column.substring(2));
      }

      private String key(int minLength, int maxLength) {
      return String.join(
          "", several(minLength, maxLength, () -> pick(List.of(KEY_BYTES.split("")))));
      }

      private <T> T pick(List<T> choices) {
      return choices.get(random.nextInt(choices.size()));
      }

      private <T> List<T> several(int min, int max, Supplier<T> source) {
      return Stream.generate(source).limit(min + random.nextInt(max - min + 1)).toList();
      }

      private void line(Object... fields) {
      out.println(Stream.of(fields).map(FilterPeer::escape).collect(Collectors.joining("\t")));
      }

      private static String escape(Object field) {
      StringBuilder text = new StringBuilder();
      for (char c : field.toString().toCharArray()) {
        text.append(c < ' ' || c > '~' || c == '\\' ? String.format("\\%03o", (int) c) : c);
      }
      return text.toString();
      }

      private static String counter(long number) {
      return string(org.apache.hadoop.hbase.util.Bytes.toBytes(number));
      }

      private static byte[] bytes(String string) {
      return string.getBytes(ISO_8859_1);
      }

      private static String string(byte[] bytes) {
      return new String(bytes, ISO_8859_1);
      }
      }
